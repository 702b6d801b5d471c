package dev.sugarcube.compiler.frontend;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.build.Routine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles the static methods that stand in for operations which a target lacks. */
public final class Routines {
    private static final Map<JavaMethod, Subroutine> COMPILED = new ConcurrentHashMap<>();

    private static final Set<String> TAILS = Set.of(
            "sin", "cos", "tan", "asin", "acos", "atan2", "exp", "expm1", "log", "log10", "log1p", "sinh", "cosh",
            "pow");

    private Routines() {}

    /** The routine for a method whose parameters and result all have one type. */
    public static Routine of(Class<?> owner, String name, Type type, int arity) {
        Subroutine function = function(owner, name, type, arity);
        return new Routine(
                function.parameters(), function.body(), function.results().getFirst());
    }

    /** The same, to be called. It is the same object each time. */
    public static Subroutine function(Class<?> owner, String name, Type type, int arity) {
        String letter = Element.of(type).javaType().descriptorString();
        return function(Linker.resolve(owner, name, "(" + letter.repeat(arity) + ")" + letter), type, arity);
    }

    private static Subroutine function(JavaMethod method, Type type, int arity) {
        Subroutine known = COMPILED.get(method);
        if (known != null) {
            return known;
        }
        // Compiling one may compile another, which computeIfAbsent forbids.
        Subroutine compiled = compile(method, type, arity);
        return Objects.requireNonNullElse(COMPILED.putIfAbsent(method, compiled), compiled);
    }

    /** A routine leaves its unusual arguments to the JDK's long code, which all its copies can share. */
    private static @Nullable Subroutine tail(JavaMethod callee, List<Operand> arguments) {
        return callee.owner() == StrictMath.class
                        && callee.returnType() == double.class
                        && TAILS.contains(callee.name())
                ? function(callee, Type.F64, arguments.size())
                : null;
    }

    private static Subroutine compile(JavaMethod method, Type type, int arity) {
        Evaluation evaluation = new Evaluation(_ -> null, new SpeculationLog(), Shape.LINE, false);
        evaluation.keepCalls(Routines::tail);
        List<Temp> parameters =
                Stream.generate(() -> new Temp(type)).limit(arity).toList();
        List<Operand> arguments =
                parameters.stream().<Operand>map(Primitive::new).toList();
        Label done = new Label();
        List<Stmt> body = evaluation.ir().region(() -> {
            State after = requireNonNull(evaluation.inline(State.empty(), method, arguments));
            evaluation.ir().add(new Break(done, List.of(after.popValue())));
        });
        Temp result = new Temp(type);
        return new Subroutine(
                method.owner().getSimpleName() + "." + method.name(),
                parameters,
                List.of(new Block(done, List.of(result), trusted(body, done, type))),
                List.of(result));
    }

    /** These methods fail for no input, so their checks go, and an impossible path gives up with a zero. */
    private static List<Stmt> trusted(List<Stmt> region, Label done, Type type) {
        List<Stmt> kept = new ArrayList<>();
        for (Stmt stmt : region) {
            switch (stmt) {
                case If(var _, var then, var otherwise)
                when then.size() == 1 && then.getFirst() instanceof Fail && otherwise.isEmpty() -> {}
                case Fail _ -> kept.add(new Break(done, List.of(Constant.zero(type))));
                default -> kept.add(Regions.map(stmt, inner -> trusted(inner, done, type)));
            }
        }
        return kept;
    }
}

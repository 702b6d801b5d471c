package dev.sugarcube.compiler.emit.jvm;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives each subroutine a method, and splits what is large into further ones, because HotSpot never compiles a method of over
 * 8,000 bytes. What several methods use lives in a field.
 */
final class Outline {
    /** A statement takes up to about 16 bytes. */
    private static final int MAX_METHOD_STATEMENTS = 440;

    /** A branch holds two regions. */
    private static final int MAX_REGION_STATEMENTS = MAX_METHOD_STATEMENTS / 2;

    /**
     * The statements of one method.
     *
     * @param exits the jumps out of them; the method returns a jump's position here plus one, or zero at its end
     */
    record Part(String name, List<Stmt> stmts, List<Stmt> exits) {}

    private final Part main;
    private final List<Part> parts = new ArrayList<>();
    private final Map<Subroutine, Part> methods = new LinkedHashMap<>();
    private final Map<Subroutine, List<Variable>> furtherResults = new HashMap<>();
    private final IdentityHashMap<Stmt, Part> startingAt = new IdentityHashMap<>();

    /** By storage: a temp, a variable, a scalar, a memory, or the expression for a start or a position. */
    private final Map<Object, Part> users = new LinkedHashMap<>();

    private final Set<Object> shared = new LinkedHashSet<>();

    /** Takes the variables that blocks read, from whichever method starts their loop. */
    Outline(Kernel kernel, List<Variable> readByBlocks) {
        List<Stmt> body = kernel.body();
        main = new Part("run", body, List.of());
        if (!fitsOneMethod(body)) {
            split(body);
            shared.addAll(readByBlocks);
        }
        survey(main, body, false);
        kernel.subroutines().forEach(this::add);
    }

    /** A method returns the first result, and leaves the others in fields. */
    private void add(Subroutine subroutine) {
        Part method = new Part("function" + methods.size(), subroutine.body(), List.of());
        methods.put(subroutine, method);
        if (!fitsOneMethod(subroutine.body())) {
            split(subroutine.body());
        }
        subroutine.parameters().forEach(parameter -> use(method, parameter));
        survey(method, subroutine.body(), false);
        subroutine.results().forEach(result -> useValue(method, result));
        List<Variable> further = subroutine.results().stream()
                .skip(1)
                .map(result -> new Variable(result.type()))
                .toList();
        furtherResults.put(subroutine, further);
        shared.addAll(further);
    }

    Map<Subroutine, Part> methods() {
        return methods;
    }

    /** The fields for all but a subroutine's first result. */
    List<Variable> furtherResults(Subroutine subroutine) {
        return requireNonNull(furtherResults.get(subroutine));
    }

    static boolean fitsOneMethod(List<Stmt> body) {
        int[] size = {0};
        Regions.forEach(body, stmt -> size[0] += weight(stmt));
        return size[0] <= MAX_METHOD_STATEMENTS;
    }

    private static int weight(Stmt stmt) {
        return stmt instanceof Invoke call
                ? 1 + (call.arguments().size() + call.results().size()) / 2
                : 1;
    }

    Part main() {
        return main;
    }

    List<Part> parts() {
        return parts;
    }

    /** The part that starts with the statement, or null. */
    @Nullable
    Part startingAt(Stmt stmt) {
        return startingAt.get(stmt);
    }

    /** The storage that several methods use. */
    Set<Object> shared() {
        return shared;
    }

    /** The storage that a method is the first to use. The main method has all that outlives an item. */
    List<Object> ownedBy(Part part) {
        return users.keySet().stream()
                .filter(storage -> requireNonNull(users.get(storage)).name().equals(part.name()))
                .toList();
    }

    /** A test is computed where it is used, as one jump, which is the form that HotSpot reasons about. */
    static boolean isComputedAtUse(Value value) {
        Expr definition = value.definition();
        return definition instanceof Compare || (definition instanceof Unary unary && unary.op() == UnaryOp.NOT);
    }

    /** Returns the size of what stays in place. */
    private int split(List<Stmt> region) {
        int[] sizes = new int[region.size()];
        Arrays.setAll(
                sizes,
                i -> weight(region.get(i))
                        + region.get(i).regions().stream().mapToInt(this::split).sum());
        int total = Arrays.stream(sizes).sum();
        if (total <= MAX_REGION_STATEMENTS) {
            return total;
        }
        int remaining = 0;
        for (int from = 0, to = 0; from < sizes.length; from = to) {
            for (int size = 0; to < sizes.length && (to == from || size + sizes[to] <= MAX_REGION_STATEMENTS); to++) {
                size += sizes[to];
            }
            List<Stmt> stmts = region.subList(from, to);
            Part part = new Part("part" + parts.size(), stmts, Regions.exits(stmts));
            parts.add(part);
            startingAt.put(stmts.getFirst(), part);
            remaining += 1 + part.exits().size();
        }
        return remaining;
    }

    private void survey(Part part, List<Stmt> region, boolean isPartItself) {
        for (int i = 0; i < region.size(); i++) {
            Stmt stmt = region.get(i);
            Part inner = isPartItself ? null : startingAt(stmt);
            if (inner != null) {
                survey(inner, inner.stmts(), true);
                i += inner.stmts().size() - 1;
            } else if (!(stmt instanceof Let let && isComputedAtUse(let.result()))) {
                survey(part, stmt);
                stmt.regions().forEach(nested -> survey(part, nested, false));
            }
        }
    }

    private void survey(Part part, Stmt stmt) {
        stmt.operands().forEach(operand -> useValue(part, operand));
        stmt.defined().forEach(temp -> use(part, temp));
        Access access = Access.of(stmt);
        if (stmt instanceof Stmt.TileStep step) {
            for (Memory memory : step.memories()) {
                useInput(part, memory);
                if (memory instanceof Buffer buffer) {
                    useInput(part, new Start(buffer));
                }
            }
        } else if (access != null) {
            useInput(part, access.memory());
        } else if (stmt instanceof Assign assign) {
            use(part, assign.variable());
        } else if (stmt instanceof Let(var _, Get get, var _)) {
            use(part, get.variable());
        } else if (stmt instanceof Let(var _, var expr, var _) && (expr instanceof Start || expr instanceof Position)) {
            useInput(part, expr);
        }
    }

    private void useValue(Part part, Value value) {
        if (isComputedAtUse(value)) {
            requireNonNull(value.definition()).operands().forEach(operand -> useValue(part, operand));
        } else if (value instanceof Scalar) {
            useInput(part, value);
        } else if (value instanceof Temp) {
            use(part, value);
        }
    }

    private void useInput(Part part, Object input) {
        use(main, input);
        use(part, input);
    }

    private void use(Part part, Object storage) {
        if (!users.computeIfAbsent(storage, _ -> part).name().equals(part.name())) {
            shared.add(storage);
        }
    }
}

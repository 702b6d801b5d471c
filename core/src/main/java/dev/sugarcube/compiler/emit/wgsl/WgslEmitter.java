package dev.sugarcube.compiler.emit.wgsl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Bitcast;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Exchange;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.TempMap;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.print.SourceLines;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prints a kernel with structured exits as a WGSL module. All names are made up here; none comes from the user. */
final class WgslEmitter {
    private static final String INDENT = "  ";

    private final StringBuilder text = new StringBuilder();
    private final WgslMemory memory;
    private final SourceLines javaLines;
    private final TempMap<String> temps = new TempMap<>();
    private final Map<Variable, String> variables = new LinkedHashMap<>();

    private final Map<Subroutine, String> functions = new HashMap<>();
    private final List<String> definitions = new ArrayList<>();
    private boolean isInSubroutine;

    /** Only a device with subgroups lets a kernel ask for it. */
    private boolean readsLane;

    private WgslEmitter(Kernel kernel, boolean withLines) {
        this.javaLines = withLines ? SourceLines.all() : SourceLines.none();
        this.memory = new WgslMemory(kernel);
    }

    static String emit(VerifiedKernel verified, Signature signature, boolean withLines) {
        WgslEmitter emitter = new WgslEmitter(verified.kernel(), withLines);
        verified.kernel().subroutines().forEach(emitter::subroutine);
        emitter.region(verified.kernel().body(), INDENT);
        return String.join("\n", emitter.heading(verified.kernel(), signature)) + "\n" + emitter.text + "}\n";
    }

    private void subroutine(Subroutine subroutine) {
        String name = "function" + functions.size();
        functions.put(subroutine, name);
        List<String> parameters = new ArrayList<>();
        subroutine.parameters().forEach(temp -> parameters.add(define(temp) + ": " + Syntax.type(temp.type())));
        positionsOf(subroutine).forEach(coordinate -> parameters.add(name(coordinate) + ": i32"));
        isInSubroutine = true;
        region(subroutine.body(), INDENT);
        isInSubroutine = false;

        List<Value> results = subroutine.results();
        String returned = results.size() == 1 ? Syntax.type(results.getFirst().type()) : "Results_" + name;
        if (results.size() > 1) {
            definitions.add(IntStream.range(0, results.size())
                    .mapToObj(i -> "r" + i + ": " + Syntax.type(results.get(i).type()))
                    .collect(joining(", ", "struct " + returned + " { ", " }")));
        }
        definitions.add("fn " + name + "(" + String.join(", ", parameters) + ")"
                + (results.isEmpty() ? "" : " -> " + returned) + " {");
        definitions.addAll(declarations(ConstantsBlock.namesIn(subroutine), subroutine.body()));
        if (!results.isEmpty()) {
            String value = results.size() == 1 ? name(results.getFirst()) : Syntax.call(returned, names(results));
            text.append(INDENT + "return " + value + ";\n");
        }
        definitions.add(text + "}");
        text.setLength(0);
        variables.clear();
    }

    /** Only the entry point has built-ins, so it passes them on. */
    private static List<Coordinate> positionsOf(Subroutine subroutine) {
        return subroutine.inputs().stream()
                .filter(Position.class::isInstance)
                .map(input -> ((Position) input).coordinate())
                .toList();
    }

    private String call(Invoke call) {
        String[] arguments = Stream.concat(
                        Stream.of(names(call.arguments())),
                        positionsOf(call.callee()).stream().map(this::position))
                .toArray(String[]::new);
        String value = Syntax.call(requireNonNull(functions.get(call.callee())), arguments);
        return switch (call.results().size()) {
            case 0 -> value;
            case 1 -> "let " + define(call.results().getFirst()) + " = " + value;
            default -> "let " + defineParts(call.results(), i -> "r" + i) + " = " + value;
        };
    }

    private String position(Coordinate coordinate) {
        readsLane |= coordinate == Coordinate.HARDWARE_LANE;
        return isInSubroutine ? name(coordinate) : Syntax.position(coordinate);
    }

    /** What the function at hand starts with. */
    private List<String> declarations(Set<String> constants, List<Stmt> body) {
        List<String> lines = new ArrayList<>();
        constants.forEach(name -> lines.add(INDENT + "let " + name + " = constants." + name + ";"));
        memory.locals(body).forEach(local -> lines.add(INDENT + local));
        variables.forEach(
                (variable, name) -> lines.add(INDENT + "var " + name + ": " + Syntax.type(variable.type()) + ";"));
        return lines;
    }

    private List<String> heading(Kernel kernel, Signature signature) {
        Map<String, Type> constants = new ConstantsBlock(signature).members();
        List<String> lines = new ArrayList<>(List.of("struct Constants {"));
        constants.forEach((name, type) -> lines.add(INDENT + name + ": " + Syntax.type(type) + ","));
        lines.add("}");
        int binding = 0;
        for (Buffer buffer : signature.bound()) {
            lines.add("@group(0) @binding(" + binding++ + ") " + memory.declare(buffer));
        }
        lines.add("@group(0) @binding(" + binding + ") var<uniform> constants: Constants;");
        lines.addAll(memory.tables());
        lines.addAll(memory.shared());
        lines.addAll(memory.functions());
        lines.addAll(definitions);
        lines.add("@compute @workgroup_size(" + signature.groupSize() + ")");
        lines.add("fn main(");
        lines.add(INDENT + "@builtin(local_invocation_id) item: vec3<u32>,");
        lines.add(INDENT + "@builtin(workgroup_id) group: vec3<u32>,");
        lines.add(INDENT + "@builtin(num_workgroups) groups: vec3<u32>,");
        if (readsLane) {
            lines.add(INDENT + "@builtin(subgroup_invocation_id) lane: u32,");
        }
        lines.add(") {");
        lines.addAll(declarations(constants.keySet(), kernel.body()));
        return lines;
    }

    private void region(List<Stmt> region, String indent) {
        region.forEach(stmt -> stmt(stmt, indent));
    }

    private void stmt(Stmt stmt, String indent) {
        javaLines.before(stmt).ifPresent(frame -> text.append(indent + "// " + SourceLines.describe(frame) + "\n"));
        text.append(indent);
        String rest = switch (stmt) {
            case Let let -> "let " + define(let.result()) + " = " + expr(let.expr()) + ";";
            case Store(var target, var index, var value, var _) -> memory.store(target, name(index), name(value)) + ";";
            case Assign(var variable, var value) -> name(variable) + " = " + name(value) + ";";
            case LoadWide(var results, var buffer, var index) ->
                "let " + defineParts(results, lane -> "xyzw".substring(lane, lane + 1)) + " = "
                        + memory.vector(buffer, name(index)) + ";";
            case StoreWide(var buffer, var index, var values) ->
                memory.vector(buffer, name(index)) + " = " + Syntax.call("vec4", names(values)) + ";";
            case If(var test, var then, var otherwise) -> {
                open("if " + name(test), then, indent);
                if (!otherwise.isEmpty()) {
                    open("} else", otherwise, indent);
                }
                yield "}";
            }
            case Loop loop -> {
                open("loop", loop.body(), indent);
                yield "}";
            }
            case Invoke call -> call(call) + ";";
            case Barrier barrier -> Syntax.barrier(barrier);
            case Break _ -> "break;";
            case Continue _ -> "continue;";
            case Block _, Allocate _, TileStep _, Fail _ ->
                throw Syntax.notLowered(stmt.getClass().getSimpleName());
        };
        text.append(rest).append('\n');
    }

    /** Prints all of a braced region but its closing brace. */
    private void open(String heading, List<Stmt> body, String indent) {
        text.append(heading).append(" {\n");
        region(body, indent + INDENT);
        text.append(indent);
    }

    private String expr(Expr expr) {
        String[] operands = names(expr.operands());
        return switch (expr) {
            case Unary unary -> Syntax.unary(unary.op(), operands[0]);
            case Binary binary -> Syntax.binary(binary.op(), binary.type(), operands[0], operands[1]);
            case Compare(var relation, var left, var _) ->
                Syntax.compare(relation, left.type(), operands[0], operands[1]);
            case Select _ -> Syntax.call("select", operands[2], operands[1], operands[0]);
            case Convert convert -> Syntax.call(Syntax.type(convert.type()), operands);
            case Bitcast bitcast -> Syntax.bitcast(Syntax.type(bitcast.type()), operands[0]);
            case Call call -> Syntax.call(call.function(), operands);
            case Position(var coordinate) -> position(coordinate);
            case Start(var buffer) -> ConstantsBlock.startOf(buffer);
            case Load load -> memory.load(load.memory(), operands[0]);
            case Get(var variable) -> name(variable);
            case Atomic atomic -> memory.atomic(atomic.op(), atomic.memory(), operands);
            case Exchange exchange -> Syntax.exchange(exchange.op(), operands);
        };
    }

    private String define(Temp temp) {
        String name = "t" + temps.size();
        temps.put(temp, name);
        return name;
    }

    /** Defines the members of one vector or struct, and returns its name. */
    private String defineParts(List<Temp> parts, IntFunction<String> member) {
        String whole = "t" + temps.size();
        for (int i = 0; i < parts.size(); i++) {
            temps.put(parts.get(i), whole + "." + member.apply(i));
        }
        return whole;
    }

    private String[] names(List<Value> values) {
        String[] names = new String[values.size()];
        Arrays.setAll(names, i -> name(values.get(i)));
        return names;
    }

    private static String name(Coordinate coordinate) {
        return coordinate.name().toLowerCase(Locale.ROOT);
    }

    private String name(Variable variable) {
        return variables.computeIfAbsent(variable, _ -> "v" + variables.size());
    }

    private String name(Value value) {
        return switch (value) {
            case Constant constant -> Syntax.constant(constant);
            case Scalar scalar -> ConstantsBlock.name(scalar);
            case Temp temp -> requireNonNull(temps.get(temp));
        };
    }
}

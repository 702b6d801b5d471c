package dev.sugarcube.compiler.ir.print;

import static java.util.stream.Collectors.joining;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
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
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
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
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Prints IR for people. Names follow the order of first use, so equal code gives equal text. */
public final class Printer {
    private final StringBuilder text = new StringBuilder();
    private final Map<Object, String> names = new HashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();

    private SourceLines lines = SourceLines.none();

    private Printer() {}

    /** What an item does, with a comment wherever the Java line changes. */
    public static String printWithLines(Kernel kernel) {
        Printer printer = new Printer();
        printer.lines = SourceLines.all();
        return printer.kernel(
                kernel, "// Kernel at " + SourceLines.describe(kernel.site().frame()));
    }

    public static String print(List<Stmt> region) {
        Printer printer = new Printer();
        printer.region(region, "");
        return printer.text.toString();
    }

    /** The code with all that it refers to declared, so that kernels with equal text compile to equal code. */
    public static String print(Kernel kernel, int groupSize) {
        return new Printer().kernel(kernel, "groups of " + groupSize);
    }

    private String kernel(Kernel kernel, String heading) {
        text.append(heading).append('\n');
        for (Scalar scalar : kernel.scalars()) {
            text.append(name(scalar)).append(": ").append(lower(scalar.type())).append('\n');
        }
        for (Buffer buffer : kernel.buffers()) {
            text.append(name(buffer))
                    .append(": ")
                    .append(lower(buffer.element()))
                    .append("[]\n");
        }
        for (LocalArray array : kernel.localArrays()) {
            text.append(name(array))
                    .append(array.isShared() ? ": shared " : ": ")
                    .append(array.isOfTile() ? "tile " : "")
                    .append(lower(array.element()));
            text.append('[')
                    .append(array.length())
                    .append(']')
                    .append(array.table().isEmpty() ? "" : array.table());
            text.append('\n');
        }
        kernel.subroutines().forEach(this::subroutine);
        region(kernel.body(), "");
        return text.toString();
    }

    private void subroutine(Subroutine subroutine) {
        text.append(
                declare(subroutine.parameters()) + "function " + name(subroutine) + " " + subroutine.name() + " {\n");
        region(subroutine.body(), "  ");
        text.append("  return" + list(subroutine.results()) + "\n}\n");
    }

    private void region(List<Stmt> region, String indent) {
        for (Stmt stmt : region) {
            lines.before(stmt).ifPresent(frame -> text.append(indent + "// " + SourceLines.describe(frame) + "\n"));
            text.append(indent).append(heading(stmt));
            List<List<Stmt>> inner = stmt.regions();
            for (int i = 0; i < inner.size() && (i == 0 || !inner.get(i).isEmpty()); i++) {
                text.append(i == 0 ? " {\n" : " else {\n");
                region(inner.get(i), indent + "  ");
                text.append(indent).append('}');
            }
            text.append('\n');
        }
    }

    private String heading(Stmt stmt) {
        return switch (stmt) {
            case Let(var result, var expr, var _) -> declare(List.of(result)) + expr(expr);
            case Store(var memory, var index, var value, var _) -> element(memory, index) + " = " + name(value);
            case Assign(var variable, var value) -> name(variable) + " = " + name(value);

            case LoadWide(var results, var memory, var index) -> declare(results) + element(memory, index);
            case StoreWide(var memory, var index, var values) -> element(memory, index) + " = " + list(values);
            case Barrier(var scope, var ordersBuffers, var _) ->
                lower(scope) + " barrier" + (ordersBuffers ? " with buffers" : "");
            case Allocate allocate -> "allocate " + name(allocate.array());
            case TileStep step ->
                declare(step.results())
                        + lower(step.op())
                        + step.memories().stream()
                                .map(memory -> " " + name(memory))
                                .collect(joining())
                        + list(step.operands());
            case Invoke call -> declare(call.results()) + "call " + name(call.callee()) + list(call.arguments());
            case If branch -> "if " + name(branch.test());
            case Block block -> declare(block.results()) + "block " + name(block.label());
            case Loop loop -> declare(loop.parameters()) + "loop " + name(loop.label()) + list(loop.initial());
            case Break(var label, var values) -> "break " + name(label) + list(values);
            case Continue(var label, var values) -> "continue " + name(label) + list(values);
            case Fail(var failure, var values) ->
                "fail \"" + String.join("{}", failure.fragments()) + '"' + list(values);
        };
    }

    private String expr(Expr expr) {
        String operands = list(expr.operands());
        return switch (expr) {
            case Unary unary -> lower(unary.op()) + operands;
            case Binary binary -> lower(binary.op()) + operands;
            case Compare compare -> lower(compare.relation()) + operands;
            case Select _ -> "select" + operands;
            case Convert _ -> "convert" + operands;
            case Bitcast _ -> "bitcast" + operands;
            case Call call -> lower(call.function()) + operands;
            case Position position -> lower(position.coordinate());
            case Start(var buffer) -> "start " + name(buffer);
            case Load(var memory, var index) -> element(memory, index);
            case Get(var variable) -> name(variable);
            case Atomic atomic -> "atomic_" + lower(atomic.op()) + " " + name(atomic.memory()) + operands;
            case Exchange exchange -> lower(exchange.op()) + operands;
        };
    }

    private String declare(List<Temp> temps) {
        return temps.isEmpty()
                ? ""
                : temps.stream()
                        .map(temp -> name(temp) + ": " + lower(temp.type()))
                        .collect(joining(", ", "", " = "));
    }

    private String element(Memory memory, Value index) {
        return name(memory) + "[" + name(index) + "]";
    }

    private String list(List<Value> values) {
        return values.isEmpty() ? "" : values.stream().map(this::name).collect(joining(", ", "(", ")"));
    }

    private String name(Object named) {
        return switch (named) {
            case Constant constant -> constant.toString();
            case Scalar scalar -> "scalar" + scalar.index();
            case Buffer buffer -> "buffer" + buffer.index();
            case Temp _ -> numbered(named, "t");
            case Variable _ -> numbered(named, "v");
            case Subroutine _ -> numbered(named, "f");
            case Label _ -> numbered(named, "L");
            default -> numbered(named, "array");
        };
    }

    private String numbered(Object named, String prefix) {
        return names.computeIfAbsent(named, _ -> prefix + counts.merge(prefix, 1, Integer::sum));
    }

    private static String lower(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}

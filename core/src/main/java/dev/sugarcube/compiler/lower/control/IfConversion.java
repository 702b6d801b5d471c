package dev.sugarcube.compiler.lower.control;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns a block that only chooses among cheap values, as {@code a < b ? x : y} and {@code p && q} do, into selects. A
 * GPU's compiler keeps too many such branches, and they separate accesses that could be merged.
 */
public final class IfConversion extends Rewriter {
    private static final int MAX_STATEMENTS = 20;

    private record Arrival(Value taken, List<Value> values) {}

    private final Map<Label, List<Arrival>> arrivals = new HashMap<>();

    private IfConversion() {}

    public static Kernel apply(Kernel kernel) {
        return new IfConversion().rewrite(kernel);
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (stmt instanceof Block block
                && !block.results().isEmpty()
                && onlyChooses(List.of(block), Set.of())
                && Regions.size(block.body()) <= MAX_STATEMENTS) {
            flatten(List.of(block), Constant.TRUE);
        } else {
            super.stmt(stmt);
        }
    }

    private static boolean onlyChooses(List<Stmt> region, Set<Label> inside) {
        return region.stream().allMatch(stmt -> switch (stmt) {
            case Block block ->
                onlyChooses(
                        block.body(),
                        Stream.concat(inside.stream(), Stream.of(block.label())).collect(Collectors.toSet()));
            case If(var _, var then, var otherwise) -> onlyChooses(then, inside) && onlyChooses(otherwise, inside);
            case Break jump -> inside.contains(jump.label());
            default -> MergeExits.isCheap(stmt);
        });
    }

    /** Runs a region speculatively. Takes the predicate of its start, and returns that of its end. */
    private Value flatten(List<Stmt> region, Value start) {
        Value reached = start;
        for (Stmt stmt : region) {
            switch (stmt) {
                case If(var test, var then, var otherwise) -> {
                    Value afterThen = flatten(then, ir.binary(BinaryOp.AND, reached, value(test)));
                    Value afterOtherwise = flatten(otherwise, ir.binary(BinaryOp.AND, reached, ir.not(value(test))));
                    reached = ir.binary(BinaryOp.OR, afterThen, afterOtherwise);
                }
                case Break(var label, var results) -> {
                    requireNonNull(arrivals.get(label)).add(new Arrival(reached, values(results)));
                    reached = Constant.FALSE;
                }
                case Block block -> reached = merge(block, reached);
                default -> super.stmt(stmt);
            }
        }
        return reached;
    }

    private Value merge(Block block, Value start) {
        List<Arrival> ways = new ArrayList<>();
        arrivals.put(block.label(), ways);
        flatten(block.body(), start);
        List<Value> results = new ArrayList<>(ways.getLast().values());
        Value reached = ways.removeLast().taken();
        for (Arrival way : ways) {
            for (int i = 0; i < results.size(); i++) {
                results.set(i, ir.select(way.taken(), way.values().get(i), results.get(i)));
            }
            reached = ir.binary(BinaryOp.OR, reached, way.taken());
        }
        bind(block.results(), results);
        return reached;
    }

    /** Java keeps a boolean as an int, which is then tested again. */
    @Override
    protected Value expr(Expr expr) {
        return expr instanceof Compare(var relation, var left, Constant right)
                        && left.definition() instanceof Select(var test, var ifTrue, var ifFalse)
                        && ifTrue instanceof Constant
                        && ifFalse instanceof Constant
                        && left.type() == Type.I32
                ? ir.binary(
                        BinaryOp.OR,
                        ir.binary(BinaryOp.AND, test, ir.compare(relation, ifTrue, right)),
                        ir.binary(BinaryOp.AND, ir.not(test), ir.compare(relation, ifFalse, right)))
                : ir.emit(expr);
    }
}

package dev.sugarcube.compiler.emit.jvm.blocks;

import static dev.sugarcube.compiler.emit.jvm.blocks.Masks.ALL;
import static dev.sugarcube.compiler.emit.jvm.blocks.Masks.NONE;
import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.Builder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One iteration of a loop that has left SSA, without branches: values that take every path, and what is stored at the
 * end. A path that leaves the loop, or meets an inner loop or an atomic, is an escape: no lane of a block may take it.
 */
final class FlatLoop {
    /** A store that happens where its mask is set. */
    record MaskedStore(Memory memory, Value index, Value value, Value mask) {}

    /** Some lanes, and what they have assigned. */
    private record Path(Value mask, Map<Variable, Value> assigned) {}

    /** Only simplifies and shares values. Its statements are not used. */
    final Builder ir = new Builder();

    final Masks masks = new Masks(ir);

    /** By a value, a variable, a position or a start: what stands for it as the iteration begins. */
    final Map<Object, Temp> inputs = new LinkedHashMap<>();

    /** Each reads what the memory held before the iteration. */
    final Map<Load, Value> loads = new LinkedHashMap<>();

    final List<MaskedStore> stores = new ArrayList<>();
    final List<Value> escapes = new ArrayList<>();

    /** The variables that the iteration assigns, with their last values. */
    final Map<Variable, Value> assigned = new LinkedHashMap<>();

    /** What each read of a variable gives. Those within escapes are left out. */
    final Map<Variable, List<Value>> gets = new HashMap<>();

    private final Map<Value, Value> values = new HashMap<>();

    /** The paths so far to each label that is no escape. */
    private final Map<Label, List<Path>> arrivals = new HashMap<>();

    private FlatLoop() {}

    /** Null if every path escapes. The label is that of a jump to the next iteration. */
    static @Nullable FlatLoop of(List<Stmt> body, Label again) {
        FlatLoop flat = new FlatLoop();
        List<Path> ends = new ArrayList<>();
        flat.arrivals.put(again, ends);
        Path last = flat.region(body, new Path(ALL, new LinkedHashMap<>()));
        if (last != null) {
            ends.add(last);
        }
        if (ends.isEmpty()) {
            return null;
        }
        flat.assigned.putAll(flat.merge(ends).assigned());
        return flat;
    }

    /** Returns the path that reaches the region's end, if one does. */
    private @Nullable Path region(List<Stmt> region, Path start) {
        if (alwaysEscapes(region)) {
            escapes.add(start.mask());
            return null;
        }
        Path path = start;
        for (int i = 0; i < region.size() && path != null; i++) {
            Stmt stmt = region.get(i);
            path = switch (stmt) {
                case If branch -> whole(stmt, path, branch(branch, path));
                case Block block -> whole(stmt, path, block(block, path, region.subList(i + 1, region.size())));
                default -> step(stmt, path);
            };
        }
        return path;
    }

    private boolean alwaysEscapes(List<Stmt> region) {
        for (Stmt stmt : region) {
            if (isEscape(stmt)) {
                return true;
            }
            if (mayJump(stmt)) {
                return false;
            }
        }
        return false;
    }

    private boolean isEscape(Stmt stmt) {
        return switch (stmt) {
            case Let let -> let.expr() instanceof Atomic;
            case Store _, Assign _, If _, Block _ -> false;
            default -> !arrivals.containsKey(Regions.target(stmt));
        };
    }

    /** Whether a lane can leave the statement by a jump that is no escape. */
    private boolean mayJump(Stmt stmt) {
        return !(stmt instanceof Let) && !Regions.exits(List.of(stmt)).stream().allMatch(this::isEscape);
    }

    /** All lanes that entered a statement without jumps come out of it, whatever their masks say. */
    private @Nullable Path whole(Stmt stmt, Path before, @Nullable Path after) {
        return after == null || mayJump(stmt) ? after : new Path(before.mask(), after.assigned());
    }

    private @Nullable Path branch(If branch, Path path) {
        Value test = value(branch.test());
        List<Path> ends = new ArrayList<>();
        for (boolean outcome : new boolean[] {true, false}) {
            List<Stmt> arm = outcome ? branch.then() : branch.otherwise();
            boolean takesAll = alwaysEscapes(outcome ? branch.otherwise() : branch.then());
            Value mask = takesAll ? path.mask() : masks.and(path.mask(), outcome ? test : masks.not(test));
            Path end = mask.equals(NONE) ? null : region(arm, new Path(mask, new LinkedHashMap<>(path.assigned())));
            if (end != null) {
                ends.add(end);
            }
        }
        return ends.isEmpty() ? null : merge(ends);
    }

    private @Nullable Path block(Block block, Path path, List<Stmt> following) {
        List<Path> ends = new ArrayList<>();
        if (!alwaysEscapes(following)) {
            arrivals.put(block.label(), ends);
        }
        region(block.body(), path);
        return ends.isEmpty() ? null : merge(ends);
    }

    private Path merge(List<Path> paths) {
        Path merged = paths.getLast();
        for (Path path : paths.subList(0, paths.size() - 1).reversed()) {
            Set<Variable> variables = new LinkedHashSet<>(path.assigned().keySet());
            variables.addAll(merged.assigned().keySet());
            Map<Variable, Value> both = new LinkedHashMap<>();
            for (Variable variable : variables) {
                both.put(variable, masks.select(path.mask(), get(path, variable), get(merged, variable)));
            }
            merged = new Path(masks.or(path.mask(), merged.mask()), both);
        }
        return merged;
    }

    private @Nullable Path step(Stmt stmt, Path path) {
        if (isEscape(stmt)) {
            escapes.add(path.mask());
            return null;
        }
        switch (stmt) {
            case Let(var result, var expr, var _) -> values.put(result, expr(expr, path));
            case Assign(var variable, var value) -> path.assigned().put(variable, value(value));
            case Store(var memory, var index, var value, var _) ->
                store(new MaskedStore(memory, value(index), value(value), path.mask()));
            default -> {
                requireNonNull(arrivals.get(Regions.target(stmt))).add(path);
                return null;
            }
        }
        return path;
    }

    private Value expr(Expr expr, Path path) {
        return switch (expr) {
            case Get(var variable) -> {
                gets.computeIfAbsent(variable, _ -> new ArrayList<>()).add(get(path, variable));
                yield get(path, variable);
            }
            case Expr.Leaf _ -> input(expr, expr.type());
            case Load(var memory, var index) -> load(new Load(memory, value(index)));
            case Compare(var relation, var left, var right) -> masks.of(relation, value(left), value(right));
            case Unary(var op, var operand) when op == UnaryOp.NOT -> masks.not(value(operand));
            case Select(var test, var ifTrue, var ifFalse) -> masks.select(value(test), value(ifTrue), value(ifFalse));
            case Binary(var op, var left, var right)
            when op.isDivision() && expr.type().isInteger() -> {
                // A lane that is not on this path may have a divisor of zero.
                Value isZero = masks.of(Relation.EQUAL, value(right), Constant.zero(expr.type()));
                yield ir.binary(op, value(left), masks.select(isZero, new Constant(expr.type(), 1), value(right)));
            }
            case Call(var function, var operands)
            when function == MathFunction.HARDWARE_MIN ->
                ir.binary(BinaryOp.MIN, value(operands.getFirst()), value(operands.getLast()));
            default -> ir.emit(expr.map(this::value));
        };
    }

    private Value load(Load load) {
        MaskedStore earlier = lastStoreTo(load.memory(), load.index());
        if (earlier != null && earlier.mask().equals(ALL)) {
            return earlier.value();
        }
        Value held = loads.computeIfAbsent(load, ir::emit);
        return earlier == null ? held : masks.select(earlier.mask(), earlier.value(), held);
    }

    private void store(MaskedStore store) {
        MaskedStore earlier = lastStoreTo(store.memory(), store.index());
        if (earlier == null) {
            stores.add(store);
        } else {
            Value value = masks.select(store.mask(), store.value(), earlier.value());
            Value mask = masks.or(earlier.mask(), store.mask());
            stores.set(stores.lastIndexOf(earlier), new MaskedStore(store.memory(), store.index(), value, mask));
        }
    }

    /** The last store to a memory, if it has that index. */
    private @Nullable MaskedStore lastStoreTo(Memory memory, Value index) {
        return stores.reversed().stream()
                .filter(store -> store.memory().equals(memory))
                .findFirst()
                .filter(store -> store.index().equals(index))
                .orElse(null);
    }

    private Value get(Path path, Variable variable) {
        Value value = path.assigned().get(variable);
        return value != null ? value : input(variable, variable.type());
    }

    private Value value(Value value) {
        if (value instanceof Constant constant) {
            return value.type() != Type.BOOL ? value : constant.bits() != 0 ? ALL : NONE;
        }
        Value known = values.get(value);
        return known != null ? known : input(value, value.type());
    }

    Value input(Object source, Type type) {
        Temp input = inputs.computeIfAbsent(source, _ -> new Temp(type == Type.BOOL ? Type.I32 : type));
        return type == Type.BOOL ? ir.unary(UnaryOp.NEGATE, input) : input;
    }
}

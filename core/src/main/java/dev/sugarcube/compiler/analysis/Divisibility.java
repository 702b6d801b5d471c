package dev.sugarcube.compiler.analysis;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Shows that an integer is a multiple of a power of two, provided that some of the launch's scalars are. */
public final class Divisibility {
    private static final int MAX_STEPS = 256;

    /** The scalar must be a multiple of the factor. */
    public record Condition(Scalar scalar, int factor) {}

    private record Claim(Value value, int factor) {}

    /** For a block's result or a loop's parameter: every value that it is given. */
    private final Map<Temp, List<Value>> incoming = new HashMap<>();

    /** The induction hypotheses: claims that are being proved, which a loop's next iteration may assume. */
    private final Set<Claim> open = new HashSet<>();

    private int steps;

    public Divisibility(Kernel kernel) {
        Map<Label, List<Temp>> targets = new HashMap<>();
        Regions.forEach(kernel.body(), stmt -> {
            switch (stmt) {
                case Block block -> targets.put(block.label(), block.results());
                case Loop loop -> {
                    targets.put(loop.label(), loop.parameters());
                    pass(loop.parameters(), loop.initial());
                }
                case Break jump -> pass(requireNonNull(targets.get(jump.label())), jump.values());
                case Continue jump -> pass(requireNonNull(targets.get(jump.label())), jump.values());
                default -> {}
            }
        });
    }

    private void pass(List<Temp> temps, List<Value> values) {
        for (int i = 0; i < values.size(); i++) {
            incoming.computeIfAbsent(temps.get(i), _ -> new ArrayList<>()).add(values.get(i));
        }
    }

    /** The conditions under which each term of a sum is a multiple of the factor, or null if there is no proof. */
    public @Nullable Set<Condition> conditions(List<Value> terms, int factor) {
        steps = 0;
        return all(terms, factor);
    }

    private @Nullable Set<Condition> show(Value value, int factor) {
        if (factor == 1) {
            return Set.of();
        }
        return switch (value) {
            case Constant constant -> constant.bits() % factor == 0 ? Set.of() : null;
            case Scalar scalar -> Set.of(new Condition(scalar, factor));
            case Temp temp -> {
                Claim claim = new Claim(temp, factor);
                if (!open.add(claim)) {
                    yield Set.of();
                }
                Set<Condition> conditions = ++steps > MAX_STEPS ? null : computed(temp, factor);
                open.remove(claim);
                yield conditions;
            }
        };
    }

    private @Nullable Set<Condition> computed(Temp temp, int factor) {
        return switch (temp.definition()) {
            case null -> incoming.containsKey(temp) ? all(incoming.get(temp), factor) : null;
            case Binary binary -> binary(binary, factor);
            case Select(var _, var ifTrue, var ifFalse) -> all(List.of(ifTrue, ifFalse), factor);
            case Convert(var _, var operand) when operand.type().isInteger() -> show(operand, factor);
            default -> null;
        };
    }

    private @Nullable Set<Condition> binary(Binary binary, int factor) {
        Value left = binary.left();
        Value right = binary.right();
        return switch (binary.op()) {
            case ADD, SUBTRACT, MIN, MAX, OR, XOR -> all(binary.operands(), factor);
            case MULTIPLY ->
                right instanceof Constant known
                        ? show(left, without(factor, Long.numberOfTrailingZeros(known.bits())))
                        : easier(show(left, factor), show(right, factor));
            case AND -> easier(show(left, factor), show(right, factor));
            case SHIFT_LEFT ->
                show(
                        left,
                        right instanceof Constant known
                                ? without(
                                        factor,
                                        (int) known.bits() & (left.type().bits() - 1))
                                : factor);
            default -> null;
        };
    }

    private static int without(int factor, int twos) {
        return Math.max(1, factor >> Math.min(twos, Integer.SIZE - 1));
    }

    private @Nullable Set<Condition> all(List<Value> values, int factor) {
        Set<Condition> union = new LinkedHashSet<>();
        for (Value value : values) {
            Set<Condition> conditions = show(value, factor);
            if (conditions == null) {
                return null;
            }
            union.addAll(conditions);
        }
        return union;
    }

    private static @Nullable Set<Condition> easier(@Nullable Set<Condition> first, @Nullable Set<Condition> second) {
        return first == null || (second != null && second.size() < first.size()) ? second : first;
    }
}

package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Finds the elements of its buffers that a launch may read and write, given its sizes and captured numbers. */
public final class Touches {
    /** An index may be built of one value many times over. */
    private static final int MAX_DEPTH = 10;

    /** No buffer is as long, and sums of a few such numbers fit a long. */
    private static final Interval INDICES = new Interval(-(1L << 48), 1L << 48);

    /**
     * What one access may do, over all items.
     *
     * @param reads whether it may see what an element held before the launch
     */
    public record Touch(Buffer buffer, StridedSet elements, boolean reads, boolean writes, boolean isTile, Site site) {}

    private Touches() {}

    /** Takes a kernel that still has its {@link TileNotes}, and a launch that is not empty. */
    public static List<Touch> of(Kernel kernel, long[] scalars) {
        TileNotes notes = new TileNotes(kernel);
        Set<Stmt> afterOwnStore = Collections.newSetFromMap(new IdentityHashMap<>());
        findAfterOwnStore(kernel.body(), new HashSet<>(), afterOwnStore);
        IdentityHashMap<Stmt, Touch> found = new IdentityHashMap<>();
        Ranges.visit(kernel, scalars, (stmt, intervals) -> {
            if (Access.of(stmt) instanceof Access(Buffer buffer, var index, var reads, var writes)
                    && !notes.speakFor(stmt)) {
                StridedSet elements = stmt instanceof TileStep note
                        ? TileNotes.elementsOf(note, intervals)
                        : indices(index, intervals);
                boolean isInput = reads && !afterOwnStore.contains(stmt);
                found.put(stmt, new Touch(buffer, elements, isInput, writes, stmt instanceof TileStep, siteOf(stmt)));
            }
        });
        Set<Touch> inOrder = new LinkedHashSet<>();
        Regions.forEach(kernel.body(), stmt -> {
            if (found.containsKey(stmt)) {
                inOrder.add(found.get(stmt));
            }
        });
        return List.copyOf(inOrder);
    }

    private static Site siteOf(Stmt access) {
        return access instanceof Let let
                ? let.site()
                : access instanceof Store store ? store.site() : ((TileStep) access).site();
    }

    /** Collects the accesses to an element that the same item is sure to have stored to. */
    private static void findAfterOwnStore(List<Stmt> region, Set<List<Object>> stored, Set<Stmt> found) {
        List<List<Object>> added = new ArrayList<>();
        for (Stmt stmt : region) {
            Access access = stmt instanceof TileStep ? null : Access.of(stmt);
            if (access != null) {
                List<Object> element = List.of(access.memory(), access.index());
                if (stored.contains(element)) {
                    found.add(stmt);
                } else if (stmt instanceof Store) {
                    stored.add(element);
                    added.add(element);
                }
            }
            stmt.regions().forEach(inner -> findAfterOwnStore(inner, stored, found));
        }
        added.forEach(stored::remove);
    }

    /** The values of an index. The terms of a sum keep their strides, so the columns of a matrix can be told apart. */
    static StridedSet indices(Value index, Function<Value, Interval> intervals) {
        StridedSet values = values(index, intervals, MAX_DEPTH);
        return values.isEmpty() || INDICES.contains(new Interval(values.first(), values.last()))
                ? values
                : StridedSet.range(0, INDICES.high());
    }

    private static StridedSet values(Value value, Function<Value, Interval> intervals, int depth) {
        Interval interval = intervals.apply(value);
        try {
            StridedSet terms = depth == 0 || interval.isPoint() ? StridedSet.EMPTY : terms(value, intervals, depth - 1);
            // Terms that reach further have wrapped, or a test has ruled out some of their sums.
            return !terms.isEmpty() && interval.contains(new Interval(terms.first(), terms.last()))
                    ? terms
                    : StridedSet.multiples(1, interval.low(), interval.high());
        } catch (ArithmeticException overflow) {
            if (depth < MAX_DEPTH) {
                throw overflow;
            }
            return StridedSet.range(0, INDICES.high());
        }
    }

    /** Empty unless the value is a sum or a multiple. */
    private static StridedSet terms(Value value, Function<Value, Interval> intervals, int depth) {
        if (value.definition() instanceof Convert(var _, var operand)
                && operand.type().isInteger()) {
            return values(operand, intervals, depth);
        }
        if (!(value.definition() instanceof Binary(var op, var left, var right))) {
            return StridedSet.EMPTY;
        }
        Interval first = intervals.apply(left);
        Interval second = intervals.apply(right);
        return switch (op) {
            case ADD -> values(left, intervals, depth).plus(values(right, intervals, depth));
            case SUBTRACT ->
                values(left, intervals, depth)
                        .plus(values(right, intervals, depth).times(-1));
            case MULTIPLY ->
                second.isPoint()
                        ? values(left, intervals, depth).times(second.low())
                        : first.isPoint() ? values(right, intervals, depth).times(first.low()) : StridedSet.EMPTY;
            case SHIFT_LEFT ->
                second.isPoint()
                        ? values(left, intervals, depth)
                                .times(1L << (second.low() & (value.type().bits() - 1)))
                        : StridedSet.EMPTY;
            default -> StridedSet.EMPTY;
        };
    }
}

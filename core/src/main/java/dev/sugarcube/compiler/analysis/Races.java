package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds obvious races: several items that update one element, or that all give it values of their own. Whether several
 * items reach a store depends on the launch, so the verdict comes from trying a few of them. Anything in doubt passes.
 */
public final class Races {
    private static final int FIRST_ITEMS_TRIED = 12;

    /** A store whose index is invariant along one axis. */
    private record Suspect(Store store, int axis) {}

    private final Kernel kernel;
    private final List<Suspect> suspects = new ArrayList<>();

    public Races(Kernel kernel) {
        this.kernel = kernel;
        Dependence dependence = new Dependence(kernel);
        Set<Access> reads =
                new HashSet<>(kernel.accesses().stream().filter(Access::reads).toList());
        for (Store store : Regions.all(kernel.body(), Store.class)) {
            // Items that test a flag before they raise it all store the same number.
            boolean updates = reads.contains(new Access(store.memory(), store.index(), true, false))
                    && dependence.of(store.value()) != 0
                    && (!kernel.shape().isGrouped() || buildsOnItself(store));
            for (int axis = Dependence.COLUMN; axis <= axesOf(store.memory()); axis++) {
                if (isSuspect(store, updates, axis, dependence)) {
                    suspects.add(new Suspect(store, axis));
                }
            }
        }
    }

    /** Along how many axes items share the memory. An indirect grid may well have only one group. */
    private int axesOf(Memory memory) {
        if (memory instanceof LocalArray array) {
            return array.isShared() ? 1 : 0;
        }
        Shape shape = kernel.shape();
        return shape.isGrouped() && shape.counts() != Shape.Counts.INDIRECT ? 2 : shape.dimensions();
    }

    /** A barrier may stand between a store and a read of its element, so with groups only a value made from that counts. */
    private static boolean buildsOnItself(Store store) {
        Set<Value> seen = new HashSet<>();
        for (Deque<Value> unvisited = new ArrayDeque<>(List.of(store.value())); !unvisited.isEmpty(); ) {
            Value value = unvisited.pop();
            Expr definition = value.definition();
            if (new Load(store.memory(), store.index()).equals(definition)) {
                return true;
            }
            if (definition != null && definition.isPure() && seen.add(value)) {
                unvisited.addAll(definition.operands());
            }
        }
        return false;
    }

    private static boolean isSuspect(Store store, boolean updates, int axis, Dependence dependence) {
        int varying = Dependence.along(axis);
        int index = dependence.of(store.index());
        if ((index & (varying | Dependence.TOLD)) != 0) {
            return false;
        }
        int control = 0;
        for (Value guard : dependence.guardsOf(store)) {
            int mask = dependence.of(guard);
            // A test such as i == winner[0] may well pick one item, and no trial can tell.
            if ((mask & Dependence.TOLD) != 0
                    || ((mask & axis) != 0 && (mask & (Dependence.OPAQUE | Dependence.LOOP)) != 0)) {
                return false;
            }
            control |= mask & varying;
        }
        boolean dataDecides = (control & ~axis) != 0;
        if (dataDecides) {
            return updates && (index & Dependence.LOOP) == 0;
        }
        return updates || (dependence.of(store.value()) & varying) != 0;
    }

    public boolean hasSuspects() {
        return !suspects.isEmpty();
    }

    /** A store on which two items of this launch race, or null. */
    public @Nullable Store find(long[] scalars) {
        int width = Positions.columns(kernel.shape(), scalars);
        int height = Positions.rows(kernel.shape(), scalars);
        // A group usually lets its first or last item store its result.
        List<Integer> typicalColumns = kernel.shape().isGrouped() ? List.of(0, width - 1) : List.of(width / 2);
        for (Suspect suspect : suspects) {
            BiPredicate<Interval, Interval> reaches = (columns, rows) ->
                    Ranges.ofItems(kernel, scalars, columns, rows).mayReach(suspect.store());
            boolean races = suspect.axis() == Dependence.COLUMN
                    ? twoReach(width, columns -> reaches.test(columns, Interval.of(height / 2)))
                    : typicalColumns.stream()
                            .anyMatch(column -> twoReach(height, rows -> reaches.test(Interval.of(column), rows)));
            if (races) {
                return suspect.store();
            }
        }
        return null;
    }

    /** Tries the first and last items and the powers of two, which are where tests of a position tend to change. */
    private static boolean twoReach(int items, Predicate<Interval> reaches) {
        // Most suspects are the first or the last item's alone, and each trial is paid for at a launch.
        if (items < 2 || !reaches.test(new Interval(1, items - 1)) || !reaches.test(new Interval(0, items - 2))) {
            return false;
        }
        IntStream ends = IntStream.concat(IntStream.range(0, FIRST_ITEMS_TRIED), IntStream.of(items - 2, items - 1));
        return IntStream.concat(ends, IntStream.range(0, Integer.SIZE - 1).map(bit -> 1 << bit))
                        .filter(item -> item < items)
                        .distinct()
                        .filter(item -> reaches.test(Interval.of(item)))
                        .limit(2)
                        .count()
                == 2;
    }
}

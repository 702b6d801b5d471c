package dev.sugarcube.kernels.scan;

import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.types.Packing;

/**
 * The prefixes of one item's run of neighbours, within a stretch of the line that grows as earlier parts are prepended.
 *
 * <p>Where the operation rounds, each earlier part is combined with each prefix, innermost first, and never with another
 * part. What is prepended to a stretch is always the very last prefix before it. So two neighbouring prefixes pass through
 * the same roundings, which keep their order: sums of numbers that are not negative never fall, and a zero changes nothing.
 */
final class RunPrefixes<T> {
    private final Monoid<T> monoid;
    private final Registers<T> prefixes;

    /** Where nothing rounds, the earlier parts are gathered here, which is less work. */
    private T earlier;

    RunPrefixes(Monoid<T> monoid, Registers<T> values, int first, int length) {
        this.monoid = monoid;
        earlier = monoid.identity();
        prefixes = new Registers<>(length + 1);
        prefixes.set(0, monoid.identity());
        prefixes.set(1, values.get(first));
        for (@Unroll int i = 1; i < length; i++) {
            prefixes.set(i + 1, monoid.combine(prefixes.get(i), values.get(first + i)));
        }
    }

    /** The prefix that ends with so many of the run's values. */
    T get(int count) {
        return monoid.rounds() ? prefixes.get(count) : monoid.combine(earlier, prefixes.get(count));
    }

    private T last() {
        return get(prefixes.count() - 1);
    }

    void prepend(T part) {
        if (monoid.rounds()) {
            prefixes.setAll(count -> monoid.combine(part, prefixes.get(count)));
        } else {
            earlier = monoid.combine(part, earlier);
        }
    }

    /** Prepends the runs of the earlier lanes by Sklansky's method, and gives the total of all lanes. */
    T joinLanes(Subgroup subgroup) {
        Packing<T> packing = monoid.packing();
        int lane = subgroup.lane();
        for (@Unroll int half = 1; half < subgroup.size(); half *= 2) {
            T lowerHalf = packing.shuffle(subgroup, last(), (lane & -2 * half) + half - 1);
            prepend(packing.select((lane & half) != 0, lowerHalf, monoid.identity()));
        }
        return packing.shuffle(subgroup, last(), subgroup.size() - 1);
    }
}

package dev.sugarcube.kernels.common;

import dev.sugarcube.Item;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;
import dev.sugarcube.kernels.types.RealType;

/** An associative operation with its identity, and the ways in which the items of a full group apply it together. */
public record Monoid<T>(Packing<T> packing, T identity, Operator<T> combiner) {
    /** What came before an item, and what all had. */
    public record Scanned<T>(T before, T total) {}

    public static <T extends Number> Monoid<T> sum(ElementType<T> type) {
        return new Monoid<>(type, type.zero(), type::plus);
    }

    public T combine(T left, T right) {
        return combiner.combine(left, right);
    }

    /** Whether the operation may be associative only up to a rounding. */
    public boolean rounds() {
        return packing instanceof RealType;
    }

    /**
     * Gives each item the combination of its team's values, in any order. A team is a run of items whose length is a
     * power of two.
     */
    public T acrossTeam(Item item, int teamSize, T value) {
        return acrossTeam(item, teamSize, value, true);
    }

    /** Like {@link #acrossTeam(Item, int, Object)} for the team's first item. Where subgroups are narrow, it is much less work. */
    public T forFirstOfTeam(Item item, int teamSize, T value) {
        return acrossTeam(
                item,
                teamSize,
                value,
                (item.localIndex() & (teamSize - 1)) < item.subgroup().size());
    }

    /** Like {@link #acrossTeam(Item, int, Object)}, with shared memory for only one value of each subgroup. */
    public T acrossTeamCompactly(Item item, int teamSize, T value) {
        Subgroup subgroup = item.subgroup();
        T total = acrossTeam(item, Math.min(teamSize, subgroup.size()), value);
        int subgroups = teamSize / subgroup.size();
        if (subgroups > 1) {
            SharedValues<T> shared = new SharedValues<>(item, packing, subgroup.count());
            if (subgroup.lane() == 0) {
                shared.set(subgroup.index(), total);
            }
            item.barrier();
            int first = subgroup.index() & -subgroups;
            total = shared.get(first);
            for (int other = 1; other < subgroups; other++) {
                // The mask changes nothing, but proves the index.
                total = combine(total, shared.get((first + other) & (subgroup.count() - 1)));
            }
        }
        return total;
    }

    private T acrossTeam(Item item, int teamSize, T value, boolean subgroupGathers) {
        Subgroup subgroup = item.subgroup();
        T total = value;
        if (teamSize > subgroup.size()) {
            // Every item stores, so the array needs no zeros.
            SharedValues<T> shared = new SharedValues<>(item, packing, item.groupSize());
            shared.set(item.localIndex(), value);
            item.barrier();
            int first = item.localIndex() / teamSize * teamSize + subgroup.lane();
            total = shared.get(first);
            if (subgroupGathers) {
                for (int other = 1; other < teamSize / subgroup.size(); other++) {
                    total = combine(total, shared.get(first + other * subgroup.size()));
                }
            }
        }
        for (@Unroll int distance = Math.min(teamSize, subgroup.size()) / 2; distance > 0; distance /= 2) {
            total = combine(total, packing.shuffle(subgroup, total, subgroup.lane() ^ distance));
        }
        return total;
    }

    /** Combines the subgroup's values, rounding as a loop from the first lane to the last does. */
    public T chain(Subgroup subgroup, T value) {
        if (!rounds()) {
            return scan(subgroup, value).total();
        }
        T total = packing.shuffle(subgroup, value, 0);
        for (@Unroll int lane = 1; lane < subgroup.size(); lane++) {
            total = combine(total, packing.shuffle(subgroup, value, lane));
        }
        return total;
    }

    /** Scans the subgroup's values in the order of its lanes. */
    public Scanned<T> scan(Subgroup subgroup, T value) {
        int lane = subgroup.lane();
        T through = value;
        for (@Unroll int distance = 1; distance < subgroup.size(); distance *= 2) {
            through = combine(from(subgroup, through, lane - distance), through);
        }
        return new Scanned<>(
                from(subgroup, through, lane - 1), packing.shuffle(subgroup, through, subgroup.size() - 1));
    }

    private T from(Subgroup subgroup, T value, int lane) {
        return packing.select(lane >= 0, packing.shuffle(subgroup, value, lane & (subgroup.size() - 1)), identity);
    }

    /** Scans one value from each subgroup, through a shared array with a place for each. It passes one barrier. */
    public Scanned<T> scanSubgroups(Item item, SharedValues<T> shared, T value) {
        Subgroup subgroup = item.subgroup();
        if (subgroup.lane() == 0) {
            shared.set(subgroup.index(), value);
        }
        item.barrier();
        T before = identity;
        T total = shared.get(0);
        for (int other = 1; other < subgroup.count(); other++) {
            before = packing.select(other == subgroup.index(), total, before);
            total = combine(total, shared.get(other));
        }
        return new Scanned<>(before, total);
    }
}

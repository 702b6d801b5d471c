package dev.sugarcube.kernels.scan;

import dev.sugarcube.Atomics;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.PowersOfTwo;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.SharedValues;
import dev.sugarcube.kernels.types.Packing;
import java.util.function.Consumer;

/**
 * The totals of a scan's tiles, which its groups tell each other during a launch.
 *
 * <p>They are the leaves of a tree with a child for each lane of a subgroup. The last tile under a node publishes it,
 * and a tile's prefix is the combination of the earlier siblings of its ancestors. So no tile waits for a long chain of
 * others, and floats are combined in one order whatever the timing.
 *
 * <p>No group relies on another running. One that has waited long enough for a node computes it, and gets the same
 * bits. A node is kept as half words that each carry a flag, so it needs no order among accesses.
 *
 * @param leaves a power of two, at least the number of tiles
 */
public record TileTotals<T>(Monoid<T> monoid, IntArray cells, int leaves) {
    /** Stands for a tile or a node where none is missing. */
    static final int NONE = -1;

    private static final int MAX_LEVELS = Integer.SIZE;

    /** These are unrolled, since on wgpu a sum that goes round a loop takes an extra instruction each time. */
    private static final int USUAL_LEVELS = 3;

    private static final int HALF = 0xFFFF;
    private static final int PUBLISHED = 1 << Short.SIZE;

    private record Family<T>(T earlier, T last, int missing) {}

    public static <T> TileTotals<T> cleared(Launcher on, Scratch scratch, Monoid<T> monoid, int tiles) {
        int leaves = PowersOfTwo.atLeast(tiles);
        IntArray cells = scratch.ints(2L * leaves * 2 * monoid.packing().words());
        // A single tile looks nothing up.
        if (tiles > 1) {
            on.forEach(cells.length(), i -> cells.set(i, 0));
        }
        return new TileTotals<>(monoid, cells, leaves);
    }

    /** Called by a whole subgroup. */
    void publishTile(Subgroup subgroup, int tile, T total) {
        publish(subgroup, 0, tile, total);
    }

    /**
     * Finds what comes before a tile whose total is published, and publishes the nodes that end with it. Called by a
     * whole subgroup.
     *
     * @param earlier from {@link #newParts}; takes for each level the combination of the earlier siblings there
     * @param patience how often to look again for a node that is not there
     * @return {@link #NONE}, or a tile whose total must be published first
     */
    int lookUp(Subgroup subgroup, int tile, SharedValues<T> earlier, int patience) {
        int fanBits = fanBits(subgroup);
        int fan = 1 << fanBits;
        int level = 0;
        int node = tile;
        boolean endsNode = true;
        boolean helps = false;
        while (node > 0) {
            endsNode &= (node & (fan - 1)) == fan - 1;
            Family<T> family = await(subgroup, level, node & -fan, node, endsNode, helps ? 0 : patience);
            if (family.missing() != NONE) {
                if (level == 0) {
                    return family.missing();
                }
                level--;
                node = family.missing() * fan + fan - 1;
                endsNode = true;
                helps = true;
                continue;
            }
            if (endsNode) {
                publish(subgroup, level + 1, node >> fanBits, monoid.combine(family.earlier(), family.last()));
            }
            if (!helps && subgroup.lane() == 0) {
                earlier.set(level & (MAX_LEVELS - 1), family.earlier());
            }
            level = helps ? 0 : level + 1;
            node = helps ? tile : node >> fanBits;
            endsNode |= helps;
            helps = false;
        }
        return NONE;
    }

    /** Room for the parts of a prefix. */
    SharedValues<T> newParts(Item item) {
        return new SharedValues<>(item, monoid.packing(), MAX_LEVELS);
    }

    /** Hands on the parts that a tile has looked up, the nearest first, and perhaps the identity after them. */
    void forEachPart(Subgroup subgroup, int tile, SharedValues<T> earlier, Consumer<T> action) {
        int node = tile;
        for (@Unroll int level = 0; level < USUAL_LEVELS; level++) {
            action.accept(node > 0 ? earlier.get(level) : monoid.identity());
            node >>= fanBits(subgroup);
        }
        for (int level = USUAL_LEVELS; node > 0; level++, node >>= fanBits(subgroup)) {
            action.accept(earlier.get(level & (MAX_LEVELS - 1)));
        }
    }

    private static int fanBits(Subgroup subgroup) {
        return Integer.numberOfTrailingZeros(Math.max(2, subgroup.size()));
    }

    /** Reads the siblings from the first up to a node, and that too if it is needed. */
    private Family<T> await(Subgroup subgroup, int level, int first, int node, boolean needsNode, int patience) {
        int sibling = first + subgroup.lane();
        // The lane that has published a node is sure to see it.
        int reader = node & (subgroup.size() - 1);
        for (int tries = 0; ; tries++) {
            Registers<Integer> earlier = read(level, sibling, sibling < node);
            Registers<Integer> last = read(level, node, needsNode && subgroup.lane() == reader);
            int absent = subgroup.ballot(!isPublished(earlier));
            boolean lacksLast = subgroup.any(!isPublished(last));
            int missing = absent != 0 ? first + Integer.numberOfTrailingZeros(absent) : lacksLast ? node : NONE;
            if (missing != NONE && tries >= patience) {
                return new Family<>(monoid.identity(), monoid.identity(), missing);
            }
            if (missing == NONE) {
                Packing<T> packing = monoid.packing();
                T own = packing.select(sibling < node, join(earlier), monoid.identity());
                return new Family<>(monoid.chain(subgroup, own), packing.shuffle(subgroup, join(last), reader), NONE);
            }
        }
    }

    private Registers<Integer> read(int level, int node, boolean isWanted) {
        return Registers.generate(
                halves(), half -> isWanted ? Atomics.get(cells, cell(level, node) + half) : PUBLISHED);
    }

    private static boolean isPublished(Registers<Integer> halves) {
        return (halves.fold((a, b) -> a & b) & PUBLISHED) != 0;
    }

    private T join(Registers<Integer> halves) {
        return monoid.packing()
                .assemble(word -> (halves.get(2 * word) & HALF) | (halves.get(2 * word + 1) << Short.SIZE));
    }

    private void publish(Subgroup subgroup, int level, int node, T value) {
        if (subgroup.lane() == (node & (subgroup.size() - 1))) {
            for (@Unroll int half = 0; half < halves(); half++) {
                int bits = monoid.packing().word(value, half / 2) >>> (half % 2 * Short.SIZE);
                Atomics.exchange(cells, cell(level, node) + half, PUBLISHED | (bits & HALF));
            }
        }
    }

    private int halves() {
        return 2 * monoid.packing().words();
    }

    /** Each level has half the room of the one below. The clamp changes nothing, but proves the index. */
    private int cell(int level, int node) {
        int place = 2 * leaves - ((2 * leaves) >> level) + node;
        return Math.max(0, Math.min(place, 2 * leaves - 1)) * halves();
    }
}

package dev.sugarcube.kernels.scan;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.PowersOfTwo;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.SharedValues;
import dev.sugarcube.kernels.common.Striping;
import java.io.Serializable;

/**
 * A single-pass scan with decoupled look-back. A group holds a tile in registers while it looks up the {@link TileTotals} before it.
 *
 * @param striping of one subgroup's part of a tile
 * @param hasTotals whether an earlier launch has published all tiles. Under fast math this one might round them otherwise,
 *     and a reader could join the halves of two totals.
 */
public record ScanKernel<T>(
        TileTotals<T> totals,
        int length,
        Line.Source<T> source,
        Striping striping,
        Sink<T> sink,
        int patience,
        @Comptime boolean hasTotals)
        implements GridKernel {
    /** Takes the combination of all before an index, and that with the value there. */
    public interface Sink<T> extends Serializable {
        void accept(int index, T before, T through);
    }

    interface Wanted extends Serializable {
        boolean now();
    }

    /** An item's runs, whose prefixes start with its subgroup's part of the tile, and the tile's total. */
    private record Held<T>(int start, Registers<RunPrefixes<T>> runs, T beforeSubgroup, T total) {
        void prepend(T part) {
            for (@Unroll int run = 0; run < runs.count(); run++) {
                runs.get(run).prepend(part);
            }
        }
    }

    private record Pair<T>(T before, T through) {}

    /** How often a group polls for a missing total. Each poll goes to memory, so this is about 100 microseconds. */
    private static final int PATIENCE = 200;

    /** Long tiles make few look-ups, but take a driver seconds to compile and leave a GPU idle on a short line. */
    private static final int LONG_RUNS = 16;

    private static final int RUNS = 4;
    private static final int MAX_LONE_RUNS = 2;
    private static final int LONG_LINE = 1 << 21;
    private static final int SUBGROUPS = 8;

    /** An item holds ten values, which must fit its registers. */
    private static final int MAX_WORDS = 12;

    /**
     * Gives the sink the prefixes of the source's values.
     *
     * @param overwritesSource whether the sink may change what the source gives for the same index
     */
    public static <T> void scan(
            Launcher on, Monoid<T> monoid, int length, Line.Source<T> source, Sink<T> sink, boolean overwritesSource) {
        if (length == 0) {
            return;
        }
        DeviceInfo info = on.device().info();
        if (info.runsInJvm()) {
            CpuScan.scan(on, monoid, length, source, sink, overwritesSource);
            return;
        }
        if (monoid.packing().words() > MAX_WORDS) {
            WideScan.scan(on, monoid, length, source, sink);
            return;
        }
        // One large group is through with a short line sooner than a launch could clear the totals for several.
        int usualSize = groupSize(on);
        int runsOfLargest = Math.ceilDiv(length, GroupSizes.largest(on) * Striping.WIDE);
        boolean isShort = info.isGpu()
                && length > usualSize * RUNS * Striping.WIDE
                && runsOfLargest * monoid.packing().words() <= MAX_LONE_RUNS;
        int groupSize = isShort ? GroupSizes.largest(on) : usualSize;
        // Guards round each sum take registers, and with fewer groups at a time the look-ups are no longer hidden.
        int longRuns = monoid.rounds() && !info.has(DeviceFeature.STRICT_FLOATS) ? LONG_RUNS / 2 : LONG_RUNS;
        int usualRuns = (!info.isGpu() ? 2 : length >= LONG_LINE ? longRuns : RUNS)
                / monoid.packing().words();
        int runs = isShort || length <= groupSize * Striping.WIDE
                ? PowersOfTwo.atLeast(runsOfLargest)
                : Math.max(1, usualRuns);
        Striping striping = new Striping(info.subgroupSize(), runs, Striping.WIDE);
        int tiles = Math.ceilDiv(length, groupSize * striping.perMember());
        Grid grid = Grid.of(tiles, groupSize);
        try (Scratch scratch = new Scratch(on)) {
            TileTotals<T> totals = TileTotals.cleared(on, scratch, monoid, tiles);
            // A group may total another's tile only if that stays as it is. A CPU's threads would each total most.
            boolean hasTotals = tiles > 1 && (overwritesSource || !info.isGpu());
            ScanKernel<T> kernel =
                    new ScanKernel<>(totals, length, source, striping, sink, info.isGpu() ? PATIENCE : 0, hasTotals);
            if (hasTotals) {
                on.launch(grid, kernel::publishTotal);
            }
            on.launch(grid, tiles == 1 ? kernel::scanAlone : kernel);
        }
    }

    /**
     * Scans a long line only if a test on the device says so. Its code is short and its launch has no groups otherwise, so it costs
     * little when it does not run. The sink must leave the source alone.
     */
    static <T> void scanRarely(
            Launcher on, Wanted wanted, Monoid<T> monoid, int length, Line.Source<T> source, Sink<T> sink) {
        DeviceInfo info = on.device().info();
        int groupSize = groupSize(on);
        Striping striping = new Striping(info.subgroupSize(), 1, Striping.WIDE);
        int tiles = Math.ceilDiv(length, groupSize * striping.perMember());
        int height = Math.ceilDiv(tiles, info.maxGroupsPerAxis());
        int width = Math.ceilDiv(tiles, height);
        try (Scratch scratch = new Scratch(on)) {
            IntArray counts = scratch.ints(3);
            on.forEach(3, axis -> counts.set(axis, axis == 2 ? 1 : axis == 1 ? height : wanted.now() ? width : 0));
            TileTotals<T> totals = TileTotals.cleared(on, scratch, monoid, tiles);
            ScanKernel<T> kernel =
                    new ScanKernel<>(totals, length, source, striping, sink, info.isGpu() ? PATIENCE : 0, false);
            on.launch(Grid.indirect(counts, groupSize), item -> {
                if (item.groupIndex() < tiles) {
                    kernel.run(item);
                }
            });
        }
    }

    private static int groupSize(Launcher on) {
        return Math.min(GroupSizes.largest(on), SUBGROUPS * on.device().info().subgroupSize());
    }

    private void publishTotal(Item item) {
        T total = load(item, item.groupIndex(), shared(item)).total();
        if (item.subgroup().index() == 0) {
            totals.publishTile(item.subgroup(), item.groupIndex(), total);
        }
    }

    private void scanAlone(Item item) {
        Held<T> held = load(item, 0, shared(item));
        held.prepend(held.beforeSubgroup());
        store(item, held);
    }

    @Override
    public void run(Item item) {
        scanTile(item, item.groupIndex());
    }

    /** Groups may take the tiles in any order. One that finds a total missing computes it, and then loads its own tile again. */
    public void scanTile(Item item, int own) {
        Subgroup subgroup = item.subgroup();
        SharedValues<T> shared = shared(item);
        SharedValues<T> earlierTiles = totals.newParts(item);
        int tile = own;
        boolean hasFoundGap = false;
        while (true) {
            Held<T> held = load(item, tile, shared);
            int missing = TileTotals.NONE;
            if (subgroup.index() == 0) {
                // An earlier launch leaves gaps if it fails.
                if (!hasTotals || hasFoundGap) {
                    totals.publishTile(subgroup, tile, held.total());
                }
                missing = totals.lookUp(subgroup, own, earlierTiles, tile == own ? patience : 0);
            }
            missing = item.broadcast(missing, 0);
            item.barrier();
            if (missing == TileTotals.NONE && tile == own) {
                held.prepend(held.beforeSubgroup());
                totals.forEachPart(subgroup, own, earlierTiles, held::prepend);
                store(item, held);
                return;
            }
            tile = missing < 0 ? own : Math.min(missing, own);
            hasFoundGap = true;
        }
    }

    private SharedValues<T> shared(Item item) {
        return new SharedValues<>(
                item, totals.monoid().packing(), item.subgroup().count());
    }

    private Held<T> load(Item item, int tile, SharedValues<T> shared) {
        Subgroup subgroup = item.subgroup();
        Monoid<T> monoid = totals.monoid();
        int start = (tile * subgroup.count() + subgroup.index()) * striping.tileLength();
        Registers<T> values = striping.load(Line.of(length), start, subgroup.lane(), monoid.identity(), source);
        Registers<RunPrefixes<T>> runs = Registers.generate(
                striping.runs(),
                run -> new RunPrefixes<>(monoid, values, run * striping.runLength(), striping.runLength()));
        T sofar = runs.get(0).joinLanes(subgroup);
        for (@Unroll int run = 1; run < striping.runs(); run++) {
            T total = runs.get(run).joinLanes(subgroup);
            runs.get(run).prepend(sofar);
            sofar = monoid.combine(sofar, total);
        }
        Monoid.Scanned<T> subgroups = monoid.scanSubgroups(item, shared, sofar);
        return new Held<>(start, runs, subgroups.before(), subgroups.total());
    }

    private void store(Item item, Held<T> held) {
        int runLength = striping.runLength();
        Registers<Pair<T>> results = Registers.generate(striping.perMember(), slot -> {
            RunPrefixes<T> run = held.runs().get(slot / runLength);
            return new Pair<>(run.get(slot % runLength), run.get(slot % runLength + 1));
        });
        striping.store(
                Line.of(length),
                held.start(),
                item.subgroup().lane(),
                results,
                (result, index) -> sink.accept(index, result.before(), result.through()));
    }
}

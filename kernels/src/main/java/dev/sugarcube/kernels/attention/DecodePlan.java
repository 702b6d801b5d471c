package dev.sugarcube.kernels.attention;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.attention.DecodeAttention.Row;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.PowersOfTwo;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Unrolling;
import org.jspecify.annotations.Nullable;

/** Picks the teams, the groups and the parts of {@link DecodeAttention}. */
public final class DecodePlan {
    private static final int MAX_QUERIES = 4;
    /** Of a key or a value, an item keeps at most this many features. */
    private static final int MAX_FEATURES = 32;
    /** That many features of keys, and as many of values, are loaded before any is used. */
    private static final int LOADED_FEATURES = 32;

    private static final int MAX_TOGETHER = 4;
    private static final int MAX_SIZE = 256;
    private static final int MAX_TEAMS = 16;

    /** A multiprocessor holds so many items, or half as many that take several heads. They keep its memory busy. */
    private static final int RESIDENT_ITEMS = 1024;

    private static final double MIN_FILL = 0.7;
    private static final int USUAL_GROUP_SIZE = 256;

    /** Fewer keys do not pay for the second launch. */
    private static final int MIN_SPLIT_LENGTH = 512;

    private static final int MIN_PART_LENGTH = 128;
    private static final int MAX_PARTS = 64;

    private DecodePlan() {}

    static boolean suits(DeviceInfo info, Heads heads) {
        return heads.queries().rows() <= MAX_QUERIES && fits(info, heads);
    }

    static boolean fits(DeviceInfo info, Heads heads) {
        int size = Math.max(heads.keys().columns(), heads.values().columns());
        return heads.keys().columns() > 0
                && size <= Math.min(MAX_SIZE, MAX_FEATURES * info.subgroupSize())
                && MAX_TEAMS * Shares.pitch(size) * Float.BYTES <= info.maxSharedBytes()
                && (long) heads.count() * heads.queries().rows() * USUAL_GROUP_SIZE <= Integer.MAX_VALUE;
    }

    /** Few large groups leave the least to merge, so it takes the largest that come close to filling the multiprocessors. */
    static void run(Launcher on, Heads heads) {
        DeviceInfo info = on.device().info();
        int keys = heads.reach();
        int together = keys < MIN_SPLIT_LENGTH ? 1 : together(info, heads);
        int groups = groups(heads, together);
        int mostParts = keys < MIN_SPLIT_LENGTH ? 1 : Math.min(keys / MIN_PART_LENGTH, MAX_PARTS);
        int resident = GroupSizes.units(info) * (together == 1 ? RESIDENT_ITEMS : RESIDENT_ITEMS / 2);
        int usual = usualGroupSize(info, heads);
        int largest = info.isGpu() && together == 1 ? Math.min(RESIDENT_ITEMS, info.maxGroupSize()) : usual;
        for (int size = Integer.highestOneBit(largest); size > usual; size /= 2) {
            int parts = Math.clamp(resident / size / groups, 1, mostParts);
            long items = (long) groups * parts * size;
            boolean fills = items <= resident && (items >= MIN_FILL * resident || parts == mostParts);
            boolean hasKeys = keys / parts >= size / team(info, heads) * loads(info, heads);
            if (fills && hasKeys && sharedBytes(info, heads, size) <= info.maxSharedBytes()) {
                run(on, heads, together, parts, size);
                return;
            }
        }
        run(
                on,
                heads,
                together,
                Math.clamp(resident / Math.max(usual, USUAL_GROUP_SIZE) / groups, 1, mostParts),
                usual);
    }

    static int groups(Heads heads, int together) {
        return heads.lines() / heads.sharing() * Math.ceilDiv(heads.sharing(), together);
    }

    private static int usualGroupSize(DeviceInfo info, Heads heads) {
        return Math.clamp(
                (long) MAX_TEAMS * team(info, heads),
                info.subgroupSize(),
                Math.min(USUAL_GROUP_SIZE, info.maxGroupSize()));
    }

    /** For each head that a group takes. */
    static int sharedBytes(DeviceInfo info, Heads heads, int groupSize) {
        int size = heads.values().columns();
        int subgroups = groupSize / info.subgroupSize();
        int slices = Shares.slicesOfShared(groupSize, size, subgroups);
        return (subgroups + (slices == 1 ? 0 : slices)) * Shares.pitch(size) * Float.BYTES;
    }

    private static int loads(DeviceInfo info, Heads heads) {
        int team = team(info, heads);
        int features = Math.max(
                Row.of(heads.keys()).features(team), Row.of(heads.values()).features(team));
        return Math.clamp(LOADED_FEATURES / features, 1, 4);
    }

    private static int together(DeviceInfo info, Heads heads) {
        int most = info.maxSharedBytes() / sharedBytes(info, heads, usualGroupSize(info, heads));
        int wanted = PowersOfTwo.atLeast(Math.min(heads.sharing(), MAX_TOGETHER));
        return !Unrolling.suits(info) || heads.reliance().onHead()
                ? 1
                : Math.min(wanted, Integer.highestOneBit(Math.min(most, team(info, heads))));
    }

    private static int team(DeviceInfo info, Heads heads) {
        int bytes = Math.max(
                heads.keys().columns() * heads.keys().elementBytes(),
                heads.values().columns() * heads.values().elementBytes());
        return Math.min(PowersOfTwo.atLeast(Math.ceilDiv(bytes, DecodeAttention.RUN_BYTES)), info.subgroupSize());
    }

    public static void run(Launcher on, Heads heads, int parts) {
        DeviceInfo info = on.device().info();
        run(on, heads, parts == 1 ? 1 : together(info, heads), parts, usualGroupSize(info, heads));
    }

    private static void run(Launcher on, Heads heads, int together, int parts, int groupSize) {
        try (Scratch scratch = new Scratch(on)) {
            Shares shares = parts == 1 && together == 1 ? null : Shares.of(scratch, heads, parts, true);
            DecodeAttention kernel = of(on.device().info(), heads, together, shares, 0);
            on.fastMath().launch(Grid.of(kernel.groups() * parts, groupSize), kernel);
            if (shares != null) {
                shares.merge(on);
            }
        }
    }

    /** For the first groups of another kernel, which leaves it the last of the parts. */
    static DecodeAttention forRest(DeviceInfo info, Shares shares, int tile) {
        return of(info, shares.heads(), 1, shares, tile);
    }

    private static DecodeAttention of(
            DeviceInfo info, Heads heads, int together, @Nullable Shares shares, int skippedTile) {
        Row keys = Row.of(heads.keys());
        return new DecodeAttention(
                heads,
                Row.of(heads.queries(), keys.width()),
                keys,
                Row.of(heads.values()),
                team(info, heads),
                loads(info, heads),
                together,
                DecodeAttention.Places.of(heads, together),
                shares,
                skippedTile);
    }
}

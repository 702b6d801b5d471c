package dev.sugarcube.kernels.sort;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.LongArray;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.types.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans a least-significant-digit radix sort: its radix, its passes and the arrays that they write in turn. */
public final class RadixSort {
    private static final int MAX_RADIX = 256;

    /** Each subgroup has a tally for each digit, in shared memory. */
    private static final int MAX_TALLIES = 2048;

    /** An item's keys. Many make long runs of each digit, but are slow to compile and leave a GPU idle on few keys. */
    private static final int MANY_WORDS = 24;

    private static final int WORDS = 8;
    private static final int FEW_KEYS = 1 << 16;
    private static final int MANY_KEYS = 1 << 21;
    private static final int SHARED_BYTES_FOR_MANY = 36 << 10;

    /** Up to so many tiles, a group adds up all their counts sooner than two more launches would scan them. */
    private static final int FEW_TILES = 128;

    private static final int FEW_TILES_IN_SOFTWARE = 8;

    private RadixSort() {}

    /** Without values, any sorted values are the indices. */
    public static void sort(
            Launcher on,
            DeviceArray keys,
            DeviceArray sortedKeys,
            @Nullable DeviceArray values,
            @Nullable DeviceArray sortedValues) {
        int length = keys.length();
        if (length == 0) {
            return;
        }
        DeviceInfo info = on.device().info();
        Launcher passer = sortedValues == null
                ? on.overwriting(Arguments.line(sortedKeys))
                : on.overwriting(Arguments.line(sortedKeys), Arguments.line(sortedValues));
        boolean overlaps = Stream.of(keys, values)
                .filter(Objects::nonNull)
                .anyMatch(in -> in.overlaps(sortedKeys) || (sortedValues != null && in.overlaps(sortedValues)));
        if (info.runsInJvm()) {
            CpuSort.sort(passer, new CpuKeys(keys, values), new CpuKeys(sortedKeys, sortedValues), overlaps);
            return;
        }
        if (RankSort.suits(info, length)) {
            new RankSort(keys, sortedKeys, values, sortedValues).run(passer.unchecked(), overlaps);
            return;
        }
        int radix = radixFor(on);
        int digitBits = Integer.numberOfTrailingZeros(radix);
        int digitCount = Math.ceilDiv(ElementType.of(keys).bits(), digitBits);
        // The passes write to temporaries and outputs in turn. Repeating the last digit lets a temporary go first.
        int passes = overlaps ? digitCount + digitCount % 2 : digitCount;
        ElementType<?> valueBits =
                values == null ? ElementType.ints() : ElementType.of(values).bitsType();
        Striping striping = new Striping(info.subgroupSize(), wordsFor(info, length), 1);
        long cells = (long) Math.ceilDiv(length, radix * striping.perMember()) * radix;
        try (Scratch scratch = new Scratch(on)) {
            IntArray counts = scratch.ints(cells);
            IntArray starts = cells <= (long) (info.isGpu() ? FEW_TILES : FEW_TILES_IN_SOFTWARE) * radix
                    ? null
                    : scratch.ints(cells);
            Route keyRoute = new Route(sortedKeys, scratch.like(keys, length), sortedKeys);
            Route valueRoute = sortedValues == null ? null : Route.ofValues(scratch, values, sortedValues);
            List<RadixPass<?>> all = new ArrayList<>(passes);
            for (int pass = 0; pass < passes; pass++) {
                int left = passes - 1 - pass;
                Digits digits = new Digits(
                        pass == 0 ? keys : keyRoute.stop(left + 1), Math.min(pass, digitCount - 1) * digitBits, radix);
                RadixPass.Payload<?> payload = valueRoute == null
                        ? null
                        : new RadixPass.Payload<>(
                                valueBits, pass == 0 ? values : valueRoute.stop(left + 1), valueRoute.stop(left));
                all.add(new RadixPass<>(
                        ElementType.of(keys).bitsType(),
                        digits,
                        keyRoute.stop(left),
                        payload,
                        striping,
                        counts,
                        starts));
            }
            Class<?> carried = sortedValues == null ? null : sortedValues.getClass();
            RadixPass.run(passer.unchecked(), all, Objects.hash(keys.getClass(), carried, values == null, striping));
        }
    }

    private static int wordsFor(DeviceInfo info, int length) {
        if (!info.isGpu() || length <= FEW_KEYS) {
            return Striping.WIDE;
        }
        return length >= MANY_KEYS && info.maxSharedBytes() >= SHARED_BYTES_FOR_MANY ? MANY_WORDS : WORDS;
    }

    private static int radixFor(Launcher on) {
        int radix = Math.min(MAX_RADIX, GroupSizes.largest(on));
        while (radix / on.device().info().subgroupSize() * radix > MAX_TALLIES) {
            radix /= 2;
        }
        return radix;
    }

    /** The arrays that the passes write, by how many passes are left. */
    private record Route(DeviceArray last, DeviceArray odd, DeviceArray even) {
        /** Indices travel as ints, whatever they end as. */
        static Route ofValues(Scratch scratch, @Nullable DeviceArray values, DeviceArray sorted) {
            return values == null && sorted instanceof LongArray
                    ? new Route(sorted, scratch.ints(sorted.length()), scratch.ints(sorted.length()))
                    : new Route(sorted, scratch.like(sorted, sorted.length()), sorted);
        }

        DeviceArray stop(int passesLeft) {
            return passesLeft == 0 ? last : passesLeft % 2 == 1 ? odd : even;
        }
    }
}

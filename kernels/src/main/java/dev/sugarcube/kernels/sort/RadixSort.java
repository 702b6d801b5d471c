package dev.sugarcube.kernels.sort;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.SideBySide;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.types.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Plans a least-significant-digit radix sort of long lines: its tiles, its passes and the arrays that they write in turn. */
final class RadixSort {
    /** An item's keys. Many make long runs of each digit, but are slow to compile and leave a GPU idle on few keys. */
    private static final int MANY_SLOTS = 24;

    private static final int SLOTS = 8;
    private static final int FEW_KEYS = 1 << 16;
    private static final int MANY_KEYS = 1 << 21;
    private static final int SHARED_BYTES_FOR_MANY = 36 << 10;

    /**
     * So many fill the 48 KiB of shared memory that shaders get. That is their quickest tile, but as PTX it takes too many
     * registers.
     */
    private static final int MOST_SLOTS = 36;

    private static final int MOST_KEYS = 1 << 23;
    private static final int SHARED_BYTES_FOR_MOST = 46 << 10;
    private static final int SHARED_BYTES_OF_SHADERS = 48 << 10;

    private RadixSort() {}

    static void sort(Launcher on, KeyOrder order, Entries in, Entries out) {
        DeviceInfo info = on.device().info();
        Tiling tiling = Tiling.of(on, slotsFor(info, in));
        int tiles = Math.ceilDiv(in.length(), tiling.length());
        int digits = Math.ceilDiv(order.type().bits(), tiling.digitBits());
        // The passes write to temporaries and outputs in turn. Repeating the last digit lets a temporary go first.
        int passes = in.overlaps(out) ? digits + digits % 2 : digits;
        try (Scratch scratch = new Scratch(on)) {
            DigitCounts counts = DigitCounts.of(info, scratch, in.count(), tiles, tiling.radix());
            Entries odd = in.spare(scratch, in.length(), out.values() != null);
            ArrayLines oddValues = odd.values();
            Entries even = new Entries(
                    stopover(scratch, odd.keys(), out.keys()),
                    oddValues == null ? null : stopover(scratch, oddValues, Objects.requireNonNull(out.values())));
            List<RadixPass<?>> all = new ArrayList<>(passes);
            ElementType<?> bits = order.type().bitsType();
            Entries from = in;
            for (int pass = 0; pass < passes; pass++) {
                int left = passes - 1 - pass;
                Entries to = left == 0 ? out : left % 2 == 1 ? odd : even;
                int shift = Math.min(pass, digits - 1) * tiling.digitBits();
                all.add(new RadixPass<>(
                        new DigitTiles<>(bits, order, shift, from.keys(), tiling, Divisor.of(tiles)),
                        counts,
                        from,
                        to));
                from = to;
            }
            run(on, all, Objects.hash(in.kind(), out.kind(), tiling));
        }
    }

    /**
     * An output's array serves between passes too, unless it has gaps. Indices travel as ints, and so in half of an array of longs.
     */
    private static ArrayLines stopover(Scratch scratch, ArrayLines model, ArrayLines output) {
        DeviceArray array = output.array();
        if (output.length() != model.length()
                || array.longLength() != model.array().longLength()) {
            return ArrayLines.scratch(scratch, model.type(), model.count(), model.length());
        }
        boolean isWider = output.type().bytes() > model.type().bytes();
        return ArrayLines.rows(
                isWider ? array.slice(0, Math.ceilDiv(array.length(), 2)).asInts() : array,
                model.count(),
                model.length());
    }

    private static int slotsFor(DeviceInfo info, Entries in) {
        int keys = in.count() * in.length();
        int sharedBytes = info.maxSharedBytes();
        if (keys <= FEW_KEYS) {
            return Striping.WIDE;
        }
        if (keys < MANY_KEYS || sharedBytes < SHARED_BYTES_FOR_MANY) {
            return SLOTS;
        }
        boolean isNarrow = in.keys().type().words() == 1 && in.valueBits().words() == 1;
        boolean isFilled = sharedBytes >= SHARED_BYTES_FOR_MOST && sharedBytes <= SHARED_BYTES_OF_SHADERS;
        return keys >= MOST_KEYS && isNarrow && isFilled ? MOST_SLOTS : MANY_SLOTS;
    }

    private static void run(Launcher on, List<RadixPass<?>> passes, int kind) {
        RadixPass<?> first = passes.getFirst();
        if (SideBySide.suits(on, kind)) {
            // The passes after the first have one kernel, unless the last widens the indices.
            List<Consumer<Launcher>> later = new ArrayList<>(List.of(first::scan, first::move));
            passes.stream().skip(1).limit(1).forEach(second -> later.add(second::move));
            RadixPass<?> last = passes.getLast();
            if (passes.size() > 2 && !last.in().kind().equals(last.out().kind())) {
                later.add(last::move);
            }
            SideBySide.run(on, () -> first.count(on), later);
        } else {
            first.count(on);
        }
        for (int i = 0; i < passes.size(); i++) {
            if (i > 0) {
                passes.get(i).count(on);
            }
            passes.get(i).scan(on);
            passes.get(i).move(i == passes.size() - 1 ? on : passes.get(i).out().overwrittenBy(on));
        }
    }
}

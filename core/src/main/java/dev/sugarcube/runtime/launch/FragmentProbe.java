package dev.sugarcube.runtime.launch;

import dev.sugarcube.Comptime;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.matrix.FragmentLayout;
import dev.sugarcube.compiler.ir.matrix.Fragments;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.routines.tiles.common.PackedElements;
import dev.sugarcube.routines.tiles.common.SumArrays;
import dev.sugarcube.routines.tiles.common.TileHardware;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * Finds which lane holds which of a cooperative matrix's sums, by a product in which each sum is its own place.
 *
 * @param factors the words of the left factor's rows, and then those of the right one's columns
 * @param found each lane's components, and then their number
 */
@SuppressWarnings("ArrayRecordComponent") // They are only passed to the kernel.
record FragmentProbe(@Comptime int format, @Comptime int length, int[] factors, int[] found) implements GridKernel {
    /** Room for the deepest and the widest factors. */
    private static final int LINE_WORDS = 8;

    private static final int LINES = 16;
    private static final int FACTOR_WORDS = LINES * LINE_WORDS;

    /** Takes a way to launch one group. */
    static Optional<FragmentLayout> measure(
            Fragments fragments, MatrixFormat sums, BiConsumer<GridKernel, Shape> launcher) {
        MatrixFormat format = fragments.depths().keySet().stream()
                .filter(factors -> factors.sums() == sums)
                .findFirst()
                .orElseThrow();
        int[] factors = new int[2 * FACTOR_WORDS];
        for (int line = 0; line < LINES; line++) {
            factors[line * LINE_WORDS] = firstWord(format, line, 1);
            factors[FACTOR_WORDS + line * LINE_WORDS] = firstWord(format, fragments.columns(), line);
        }
        int lanes = fragments.lanes();
        int count = lanes * fragments.length();
        int[] found = new int[count + 1];
        // Under this layout, a lane's values are its components in their own order.
        FragmentLayout inOrder =
                FragmentLayout.fit(lanes, IntStream.range(0, count).toArray()).orElseThrow();
        MatrixUnits units = MatrixUnits.of(fragments.assuming(inOrder));
        launcher.accept(
                new FragmentProbe(format.code(), fragments.length(), factors, found),
                new Shape(1, lanes, 1, 1, Math.min(lanes, Shape.MAX_SUBGROUP_SIZE), Shape.Counts.LINE, units));
        // More components would be copies, which code that changes one could not keep alike.
        return found[count] == fragments.length()
                ? FragmentLayout.fit(lanes, IntStream.of(found).limit(count).toArray())
                : Optional.empty();
    }

    private static int firstWord(MatrixFormat format, int first, int second) {
        return PackedElements.word(format, 0, index -> index == 0 ? first : index == 1 ? second : 0);
    }

    @Override
    public void run(Item item) {
        int[] shared = TileHardware.sharedWords(item, 2 * FACTOR_WORDS);
        for (int i = item.localIndex(); i < 2 * FACTOR_WORDS; i += item.groupSize()) {
            TileHardware.store(shared, i, factors[i]);
        }
        TileHardware.barrier(item);
        int stride = LINE_WORDS / TileHardware.CHUNK_WORDS;
        float[] left = TileHardware.ownFloats(1);
        float[] right = TileHardware.ownFloats(1);
        TileHardware.loadFragment(left, shared, 0, format, TileHardware.LEFT, 0, stride, false);
        TileHardware.loadFragment(right, shared, 0, format, TileHardware.RIGHT, LINES * stride, stride, true);
        Object sums = SumArrays.own(MatrixFormat.of(format).sums(), length);
        for (@Unroll int i = 0; i < length; i++) {
            SumArrays.set(sums, i, 0);
        }
        TileHardware.multiplyFragments(sums, left, right, format, 0, 0, 0);
        for (@Unroll int i = 0; i < length; i++) {
            found[item.localIndex() * length + i] = SumArrays.get(sums, i).intValue();
        }
        int components = TileHardware.countComponents(sums);
        if (item.localIndex() == 0) {
            found[item.groupSize() * length] = components;
        }
    }
}

package dev.sugarcube.kernels;

import static dev.sugarcube.kernels.Keys.inOrder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@SoftwareGpus("wgpu")
class SortTest {
    private final SplittableRandom random = Trials.random();

    @OnEveryDevice
    void sortsAnyLengthStablyWithIndices(Device gpu) {
        for (int length : Trials.lengths(gpu, random)) {
            long[] keys = Keys.random(random, Kind.FLOAT, length);
            long[] order = Keys.order(Kind.FLOAT, keys, SortOrder.ASCENDING);
            for (Kind index : Trials.some(gpu, Kind.INT, Kind.LONG)) {
                try (DeviceArray in = Kind.FLOAT.uploadBits(gpu, keys);
                        DeviceArray out = Kind.FLOAT.zeros(gpu, length);
                        DeviceArray indices = index.zeros(gpu, length)) {
                    Sort.withIndices(gpu, in, out, indices);
                    Trials.assertSame(length + " indices", index.readBits(indices), order);
                    Trials.assertSame(length + " keys", Kind.FLOAT.readBits(out), inOrder(keys, order));
                    Trials.assertSame("the input", Kind.FLOAT.readBits(in), keys);
                }
            }
        }
    }

    /** Short arrays have a kernel of their own. */
    private static int[] shortAndLong(Device gpu) {
        return new int[] {101, Breadth.isFull(gpu) ? 100_003 : 3001};
    }

    @OnEveryDevice
    void sortsKeysOfEveryTypeInPlace(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.values())) {
            for (int length : shortAndLong(gpu)) {
                for (SortOrder direction : SortOrder.values()) {
                    long[] keys = Keys.random(random, kind, length);
                    try (DeviceArray array = kind.uploadBits(gpu, keys)) {
                        Sort.keys(gpu, array, array, direction);
                        Trials.assertSame(
                                kind + " " + direction,
                                kind.readBits(array),
                                inOrder(keys, Keys.order(kind, keys, direction)));
                    }
                }
            }
        }
    }

    @OnEveryDevice
    void movesValuesWithTheirKeys(Device gpu) {
        for (List<Kind> kinds : Trials.some(gpu, List.of(Kind.LONG, Kind.DOUBLE), List.of(Kind.BYTE, Kind.HALF))) {
            for (int length : shortAndLong(gpu)) {
                long[] keys = Keys.random(random, kinds.getFirst(), length);
                SortOrder direction = length == 101 ? SortOrder.ASCENDING : SortOrder.DESCENDING;
                long[] values = kinds.getLast().randomBits(random, keys.length);
                long[] order = Keys.order(kinds.getFirst(), keys, direction);
                try (DeviceArray in = kinds.getFirst().uploadBits(gpu, keys);
                        DeviceArray out = kinds.getFirst().zeros(gpu, keys.length);
                        DeviceArray moved = kinds.getLast().uploadBits(gpu, values)) {
                    Sort.pairs(gpu, in, moved, out, moved, direction);
                    Trials.assertSame(kinds + " keys", kinds.getFirst().readBits(out), inOrder(keys, order));
                    Trials.assertSame(kinds + " values", kinds.getLast().readBits(moved), inOrder(values, order));
                }
            }
        }
    }

    /** A sort's long tiles are no power of two, so the last of the longest array reaches past the range of an int. */
    @Test
    void aShareThatStartsPastTheRangeOfAnIntIsAllPadding() {
        Striping striping = new Striping(32, 24, 1);
        Line line = Line.of(Integer.MAX_VALUE);
        int lastTile = line.length() - line.length() % (8 * striping.tileLength());
        int start = lastTile + 3 * striping.tileLength();
        Registers<Integer> keys = striping.load(line, start, 0, 7, (index, _) -> index);
        assertThat(IntStream.range(0, keys.count()).map(keys::get)).containsOnly(7);
        striping.store(line, start, 0, keys, (_, index) -> fail("A store at " + index));
    }

    @OnEveryDevice
    void namesWhatDoesNotFit(Device gpu) {
        try (FloatArray x = gpu.floats(5);
                IntArray y = gpu.ints(5)) {
            Trials.assertRefused(
                    () -> Sort.keys(gpu, x, x.slice(0, 4)), "sortedKeys has length 4, but keys has length 5");
            Trials.assertRefused(() -> Sort.keys(gpu, x, y), "sortedKeys is IntArray[5]");
            Trials.assertRefused(() -> Sort.withIndices(gpu, y, y, x), "indices is FloatArray[5]");
            Trials.assertRefused(() -> Sort.withIndices(gpu, y, y, y), "indices overlaps sortedKeys");
            Trials.assertRefused(() -> Sort.pairs(gpu, x, y.slice(0, 4), x, y), "values has length 4");
        }
    }
}

package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.RecordArray;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.CpuAsGpu;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

@SoftwareGpus({})
@AlsoOn(CpuAsGpu.ID)
class SegmentsTest {
    /** The function {@code x -> factor * x + term}. Composing those does not commute. */
    private record Affine(int factor, int term) {
        Affine then(Affine next) {
            return new Affine(factor * next.factor, term * next.factor + next.term);
        }
    }

    private final SplittableRandom random = Trials.random();

    /** Runs of empty and of tiny segments, among a few that span many tiles. */
    private int[] offsets(int length) {
        List<Integer> offsets = new ArrayList<>(List.of(0, 0));
        while (offsets.getLast() < length) {
            int size = random.nextInt(100) == 0 ? random.nextInt(length) : Math.max(0, random.nextInt(-3, 40));
            offsets.add(Math.min(length, offsets.getLast() + size));
        }
        offsets.add(length);
        return offsets.stream().mapToInt(i -> i).toArray();
    }

    private static int[] lengths(Device gpu) {
        return Breadth.isFull(gpu) ? new int[] {0, 1, 700, 16_384, 50_003, (1 << 21) + 5} : new int[] {0, 50_003};
    }

    /** Small whole numbers have exact sums in every type. */
    @OnEveryDevice
    void reducesSegmentsOfAnyLength(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.LONG, Kind.FLOAT, Kind.DOUBLE)) {
            for (int length : lengths(gpu)) {
                int[] starts = offsets(length);
                double[] values = random.ints(length, -9, 10).asDoubleStream().toArray();
                List<double[]> segments = IntStream.range(1, starts.length)
                        .mapToObj(s -> Arrays.copyOfRange(values, starts[s - 1], starts[s]))
                        .toList();
                try (DeviceArray in = Kind.BYTE.upload(gpu, values);
                        IntArray offsets = gpu.ints(starts);
                        DeviceArray out = kind.zeros(gpu, segments.size())) {
                    Segments.max(gpu, in, offsets, out);
                    double least = kind.round(Double.NEGATIVE_INFINITY);
                    assertThat(kind.read(out))
                            .isEqualTo(segments.stream()
                                    .mapToDouble(own -> Arrays.stream(own).max().orElse(least))
                                    .toArray());
                    Segments.sum(gpu, in, offsets, out);
                    assertThat(kind.read(out))
                            .isEqualTo(segments.stream()
                                    .mapToDouble(own -> Arrays.stream(own).sum())
                                    .toArray());
                }
            }
        }
    }

    @OnEveryDevice
    void foldsRecordsInTheirOrder(Device gpu) {
        int length = 30_000;
        int[] starts = offsets(length);
        Affine identity = new Affine(1, 0);
        try (IntArray offsets = gpu.ints(starts);
                RecordArray<Affine> out = gpu.records(Affine.class, starts.length - 1)) {
            Segments.fold(gpu, length, offsets, out, identity, i -> new Affine(2 * i + 1, i * i), Affine::then);
            assertThat(out.toArray())
                    .containsExactlyElementsOf(IntStream.range(1, starts.length)
                            .mapToObj(s -> IntStream.range(starts[s - 1], starts[s])
                                    .mapToObj(i -> new Affine(2 * i + 1, i * i))
                                    .reduce(identity, Affine::then))
                            .toList());
        }
    }

    @OnEveryDevice
    void scansSegmentsOfAnyLengthAlsoInPlace(Device gpu) {
        for (int length : lengths(gpu)) {
            int[] starts = offsets(length);
            int[] values =
                    random.ints(length, -50, 5).map(value -> Math.max(value, 0)).toArray();
            int[] sums = new int[length];
            int[] latest = new int[length];
            for (int s = 1; s < starts.length; s++) {
                for (int i = starts[s - 1], sum = 0, last = 0; i < starts[s]; sum += values[i++]) {
                    last = values[i] != 0 ? values[i] : last;
                    sums[i] = sum;
                    latest[i] = last;
                }
            }
            try (IntArray in = gpu.ints(values);
                    IntArray offsets = gpu.ints(starts);
                    IntArray out = gpu.ints(length)) {
                Segments.inclusive(gpu, in, offsets, out, 0, (a, b) -> b != 0 ? b : a);
                assertThat(out.toArray()).isEqualTo(latest);
                Segments.exclusiveSum(gpu, in, offsets, in);
                assertThat(in.toArray()).isEqualTo(sums);
            }
        }
    }

    @OnEveryDevice
    void badOffsetsAreFaultsThatNameTheSegmentAndSpoilTheResults(Device gpu) {
        Map<String, int[]> cases = Map.of(
                "Segment 1 of 3 runs from 3 to 2", new int[] {0, 3, 2, 5},
                "Segment 0 of 3 runs from 1 to 2", new int[] {1, 2, 3, 5},
                "Segment 0 of 3 runs from -7 to 2", new int[] {-7, 2, 3, 5},
                "Segment 2 of 3 runs from 3 to 4", new int[] {0, 2, 3, 4},
                "Segment 2 of 3 runs from 3 to 2147483647", new int[] {0, 2, 3, Integer.MAX_VALUE});
        try (IntArray in = gpu.ints(new int[] {1, 2, 3, 4, 5});
                IntArray offsets = gpu.ints(4);
                IntArray totals = gpu.ints(3);
                IntArray sums = gpu.ints(5);
                Graph graph = gpu.capture(() -> {
                    Segments.sum(gpu, in, offsets, totals);
                    Segments.exclusiveSum(gpu, in, offsets, sums);
                })) {
            cases.forEach((problem, starts) -> {
                offsets.copyFrom(starts);
                graph.replay();
                assertThatThrownBy(gpu::sync).hasMessageContainingAll(problem, "end at 5");
                assertThatThrownBy(() -> totals.get(0)).isInstanceOf(KernelFaultException.class);
                assertThatThrownBy(() -> sums.get(0)).isInstanceOf(KernelFaultException.class);
            });
            offsets.copyFrom(new int[] {0, 2, 2, 5});
            graph.replay();
            assertThat(totals.toArray()).containsExactly(3, 0, 12);
            assertThat(sums.toArray()).containsExactly(0, 1, 0, 3, 7);
        }
    }

    @OnEveryDevice
    void namesWhatDoesNotFit(Device gpu) {
        try (FloatArray x = gpu.floats(4);
                FloatArray y = gpu.floats(4);
                IntArray offsets = gpu.ints(5);
                IntArray count = gpu.ints(1)) {
            IntArray four = offsets.slice(0, 4);
            Trials.assertRefused(
                    () -> Segments.sum(gpu, x, four, y), "out has length 4, but 4 offsets make 3 segments");
            Trials.assertRefused(() -> Segments.sum(gpu, x, offsets, x), "out overlaps in");
            Trials.assertRefused(() -> Segments.min(gpu, four, offsets, four), "out overlaps offsets");
            Trials.assertRefused(() -> Segments.inclusiveSum(gpu, x, count, y), "offsets has length 1");
            Trials.assertRefused(
                    () -> Segments.fold(gpu, 4, offsets, y, 0f, y::get, Float::sum), "element may read out");
            Trials.assertRefused(() -> Segments.exclusive(gpu, x, offsets, y, 0f, (a, b) -> a - b), "not associative");
            Trials.assertRefused(() -> Segments.ofRuns(gpu, x, four, count), "offsets has length 4");
        }
    }
}

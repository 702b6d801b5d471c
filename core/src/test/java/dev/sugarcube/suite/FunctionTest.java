package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Diagnostics.assertFaultsLikeJava;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.KernelCode.Language;
import dev.sugarcube.Unroll;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.PlainGroups;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Large routines and methods stay functions, and mean what they would if they were inlined. */
@SoftwareGpus("wgpu")
class FunctionTest {
    private static final int ITEMS = 32;

    private final int[] table = {3, 1, 4, 1, 5, 9, 2};

    private static Kernel1D sines(double[] x, int calls) {
        return i -> {
            double value = x[i];
            for (@Unroll int k = 0; k < calls; k++) {
                value = Math.sin(value);
            }
            x[i] = value;
        };
    }

    @ParameterizedTest
    @EnumSource(names = {"PTX", "SPIRV", "WGSL"})
    void sixteenSinesTakeLittleMoreCodeThanOne(Language language) {
        double[] x = new double[1000];
        int one = KernelCode.of(x.length, sines(x, 1)).bytes(language).length;
        assertThat(KernelCode.of(x.length, sines(x, 16)).bytes(language).length).isLessThan(one * 3 / 2);
    }

    @OnEveryDevice
    void callsOfARoutineShareItsLongTail(Device device) {
        // The JDK's own Math may differ in the last bit, which a float hides for these.
        double[] x = {0.3, -2.5, 1e-310, 700, Double.NaN, 41, -1e300};
        assertSameAsJava(
                device, new float[x.length], out -> i -> out[i] = (float) (Math.expm1(x[i]) + Math.expm1(x[i] / 8)), x);
    }

    private static float damp(float x, float factor) {
        return x * factor - x / (2 + x * x);
    }

    @OnEveryDevice
    void hundredsOfCallsOrStepsShareTheirGuardsAndDivisions(Device device) {
        float[] x = {0.3f, -2.5f, 1e-40f, 0, 3e-36f};
        assertSameAsJava(
                device,
                new float[x.length],
                out -> i -> {
                    float value = x[i];
                    for (@Unroll int k = 0; k < 200; k++) {
                        value = damp(value, 1.499f);
                    }
                    for (@Unroll int k = 0; k < 200; k++) {
                        if ((i + k) % 7 != 0) {
                            value = value * 1.5f - value / (2 + value * value);
                        }
                    }
                    out[i] = value;
                },
                x);
    }

    private record Stirred(int value, long sum, boolean isOdd) {}

    /** Reads beyond the table if the limit is its length or more. */
    private static Stirred stir(int[] table, int x, int limit) {
        long sum = 0;
        for (@Unroll int k = 0; k < 14; k++) {
            x = x * 31 + (x >>> 7) + k;
            x ^= (x & 4) == 0 ? x >> 3 : 77;
            sum += x;
        }
        for (int k = 0; k <= limit; k++) {
            x += table[k] * x;
        }
        if (x % 5 == 0) {
            throw new IllegalStateException();
        }
        return new Stirred(x, sum, (x & 1) != 0);
    }

    private static int stirOrNot(int[] table, int x, int limit) {
        try {
            Stirred stirred = stir(table, x, limit);
            return stirred.isOdd ? stirred.value : Long.hashCode(stirred.sum);
        } catch (IllegalStateException _) {
            return x + 1;
        }
    }

    private Kernel1D stirs(int[] out, int calls) {
        int[] own = table;
        return i -> {
            int x = i;
            for (@Unroll int k = 0; k < calls; k++) {
                x = stirOrNot(own, x, x & 3);
            }
            out[i] = x;
        };
    }

    @ParameterizedTest
    @EnumSource(names = {"PTX", "SPIRV", "WGSL"})
    void aLargeMethodIsEmittedOnce(Language language) {
        int[] out = new int[ITEMS];
        int one = KernelCode.of(ITEMS, stirs(out, 1)).bytes(language).length;
        assertThat(KernelCode.of(ITEMS, stirs(out, 16)).bytes(language).length).isLessThan(3 * one);
    }

    @OnEveryDevice
    void aFunctionTakesArraysLoopsAndThrows(Device device) {
        // So many calls are more than a driver is left to inline.
        assertSameAsJava(device, new int[ITEMS], out -> stirs(out, 8), table);
        assertSameAsJava(device, new int[ITEMS], out -> stirs(out, 60), table);
    }

    @OnEveryDevice
    void aFaultNamesTheCallThatLedToIt(Device device) {
        int[] out = new int[ITEMS];
        Kernel1D kernel = i -> {
            int x = stirOrNot(table, i, i & 3);
            x = stirOrNot(table, x, x & 3);
            x = stirOrNot(table, x, x & 3);
            x = stirOrNot(table, x, x & 3);
            x = stirOrNot(table, x, i == 9 ? 7 : 0);
            x = stirOrNot(table, x, x & 3);
            x = stirOrNot(table, x, x & 3);
            out[i] = stirOrNot(table, x, x & 3);
        };
        assertThat(KernelCode.of(ITEMS, kernel).text(Language.PTX)).contains(".func");
        assertFaultsLikeJava(device, ITEMS, kernel, "Index 7 out of bounds for length 7");
    }

    /** Uses its caller's array, one of its own, and one that all items add to. */
    private static void shuffle(int[] state, int[] counts, int x) {
        int[] own = new int[4];
        for (@Unroll int k = 0; k < 16; k++) {
            x = x * 17 + state[x >>> 30];
            own[x >>> 9 & 3] ^= x;
        }
        state[x & 3] += own[x >>> 30];
        counts[x >>> 29]++;
    }

    @OnEveryDevice
    void aFunctionSharesArraysWithItsCallerAndWithOtherItems(Device device) {
        Function<int[], Kernel1D> kernel = counts -> i -> {
            int[] state = {i, 1, 2, 3};
            for (@Unroll int k = 0; k < 8; k++) {
                shuffle(state, counts, state[k & 3] + i);
            }
        };
        assertThat(KernelCode.of(ITEMS, kernel.apply(new int[8])).text(Language.PTX))
                .contains(".func");
        int[] expected = new int[8];
        int[] actual = new int[8];
        IntStream.range(0, ITEMS).forEach(kernel.apply(expected)::run);
        device.forEach(ITEMS, kernel.apply(actual));
        assertThat(actual).isEqualTo(expected);
    }

    private GridKernel stirsInGroup(int[] out, int failing) {
        int[] own = table;
        return item -> {
            int[] shared = item.sharedInts(ITEMS);
            int self = item.localIndex();
            int x = self;
            for (@Unroll int k = 0; k < 8; k++) {
                shared[self] = stirOrNot(own, x, k == 5 && self == failing ? 7 : x & 3);
                item.barrier();
                x = shared[self ^ 1];
                item.barrier();
            }
            out[self] = x;
        };
    }

    @OnEveryDevice
    void functionsAreCalledBetweenBarriers(Device device) {
        Grid grid = Grid.of(1, ITEMS);
        PlainGroups.assertSameAsJava(device, grid, new int[ITEMS], out -> stirsInGroup(out, -1));
        assertFault(() -> device.launch(grid, stirsInGroup(new int[ITEMS], 3)), "Index 7 out of bounds");
    }

    /** Counts its calls in the upper bits, and fails at the one that the lower bits name. */
    private static int leaf(int[] table, int x) {
        return x + (1 << 16) + table[x >>> 16 == (x & 0xFFFF) ? 7 : x & 3] * 0;
    }

    private static int level1(int[] table, int x) {
        x = leaf(table, x);
        x = leaf(table, leaf(table, x));
        return leaf(table, x);
    }

    private static int level2(int[] table, int x) {
        x = level1(table, x);
        x = level1(table, level1(table, x));
        return level1(table, x);
    }

    private static int level3(int[] table, int x) {
        x = level2(table, x);
        x = level2(table, level2(table, x));
        return level2(table, x);
    }

    private static int level4(int[] table, int x) {
        x = level3(table, x);
        x = level3(table, level3(table, x));
        return level3(table, x);
    }

    private static int level5(int[] table, int x) {
        x = level4(table, x);
        x = level4(table, level4(table, x));
        return level4(table, x);
    }

    private static int level6(int[] table, int x) {
        x = level5(table, x);
        x = level5(table, level5(table, x));
        return level5(table, x);
    }

    private static int level7(int[] table, int x) {
        x = level6(table, x);
        x = level6(table, level6(table, x));
        return level6(table, x);
    }

    @OnEveryDevice
    void aTreeOfCallsTooLargeToInlineRuns(Device device) {
        int[] out = new int[2];
        int[] starts = {20_000, 30_000};
        Kernel1D kernel = i -> out[i] = level7(table, starts[i]);
        device.forEach(2, kernel);
        assertThat(out).containsExactly(level7(table, 20_000), level7(table, 30_000));
        starts[1] = 11_035;
        assertFaultsLikeJava(device, 2, kernel, "Index 7 out of bounds");
    }

    @OnEveryDevice
    void aLongChainOfChecksRunsAndFailsAtItsLink(Device device) {
        // The shorter is cut into pieces on lavapipe, and the parts of the longer are one function everywhere.
        assertChainRuns(device, 90);
        assertChainRuns(device, 2000);
    }

    private static void assertChainRuns(Device device, int links) {
        int[] next = IntStream.rangeClosed(1, links + 1).toArray();
        int[] out = new int[3];
        Kernel1D kernel = i -> {
            int x = i;
            for (@Unroll int k = 0; k < links; k++) {
                x = next[x];
            }
            out[i] = x;
        };
        device.forEach(2, kernel);
        assertThat(out).containsExactly(links, links + 1, 0);
        next[77] = -5;
        assertFaultsLikeJava(device, 2, kernel, "Index -5 out of bounds");
    }
}

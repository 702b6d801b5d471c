package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.Diagnostics.nextLine;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Comptime;
import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Specialized;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Unroll;
import dev.sugarcube.testing.CapturedLog;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Values that are constants of a kernel, unrolling, and the limits of both. */
class ComptimeTest {
    private static final int[] EXPONENTS = {1, 3};

    private final int[] xs = IntStream.range(0, 40).map(k -> k * k - 99).toArray();
    private final int[] out = new int[4];

    private record Filter(@Comptime int taps, int gain) {}

    private record Stride(int step) {}

    private static int power(int base, @Comptime int exponent) {
        return exponent == 0 ? 1 : base * power(base, exponent - 1);
    }

    private static Kernel1D byParameter(int[] out, long unrelated, @Comptime int factor) {
        return i -> out[i] = i * factor + (int) unrelated;
    }

    private static Kernel1D byVariable(int[] out, int given) {
        @Comptime int factor = given;
        return i -> out[i] = i * factor;
    }

    private static Kernel1D byComponent(int[] out, Filter filter) {
        return i -> out[i] = i * filter.taps() + filter.gain();
    }

    private static Kernel1D byObject(int[] out, @Comptime Stride stride) {
        return i -> out[i] = i * stride.step();
    }

    private static Kernel1D byElement(int[] out, @Comptime int[] factors) {
        return i -> out[i] = i * factors[0];
    }

    private static Kernel1D byAnonymousClass(int[] out, @Comptime int factor) {
        return new Kernel1D() {
            @Override
            public void run(int i) {
                out[i] = i * factor;
            }
        };
    }

    private static Kernel1D byOuterLambda(int[] out, @Comptime int factor) {
        Supplier<Kernel1D> outer = () -> i -> out[i] = i * factor;
        return outer.get();
    }

    private static List<Kernel1D> everyWayToMark(int[] out, int factor) {
        return List.of(
                byParameter(out, 0, factor),
                byVariable(out, factor),
                byComponent(out, new Filter(factor, 0)),
                byObject(out, new Stride(factor)),
                byElement(out, new int[] {factor}),
                byAnonymousClass(out, factor),
                byOuterLambda(out, factor));
    }

    @Test
    void onlyAMarkedValueIsInTheCode() {
        assertThat(everyWayToMark(out, 12345))
                .allSatisfy(kernel -> assertThat(KernelCode.of(4, kernel).ir()).contains("12345"));
        assertThat(List.of(byParameter(out, 54321, 2), byComponent(out, new Filter(2, 54321))))
                .allSatisfy(kernel -> assertThat(KernelCode.of(4, kernel).ir()).doesNotContain("54321"));
    }

    @OnEveryDevice
    void aMarkedValueIsStillCurrent(Device device) {
        for (int factor : new int[] {3, 5, 3}) {
            for (Kernel1D kernel : everyWayToMark(out, factor)) {
                Arrays.fill(out, -1);
                device.forEach(4, kernel);

                assertThat(out).containsExactly(0, factor, 2 * factor, 3 * factor);
            }
        }
    }

    @OnEveryDevice
    void aCapturedNumberEndsARecursion(Device device) {
        for (int exponent : new int[] {0, 5}) {
            assertSameAsJava(device, new int[xs.length], out -> i -> out[i] = power(xs[i], exponent + 1), xs);
        }
    }

    private Kernel1D window(int[] out, int taps) {
        return i -> {
            for (@Unroll int k = 0; k < taps; k++) {
                if (xs[i] % 7 == k) {
                    continue;
                }
                if (xs[i] > 300 * (9 - k)) {
                    break;
                }
                for (@Unroll int exponent : EXPONENTS) {
                    out[i] += power(xs[i], exponent + k);
                }
            }
        };
    }

    @OnEveryDevice
    void unrolledLoopsKeepTheirJumps(Device device) {
        for (int taps : new int[] {1, 7}) {
            assertSameAsJava(device, new int[xs.length], out -> window(out, taps), xs);
            assertThat(KernelCode.of(4, window(out, taps)).ir()).doesNotContain("loop");
        }
    }

    @OnEveryDevice
    void aValueThatDiffersBetweenItemsIsRefused(Device device) {
        String line = nextLine();
        Kernel1D kernel = i -> out[i] = power(2, i);

        assertRefused(() -> device.forEach(4, kernel), "@Comptime", "known only as the kernel runs", line);
    }

    private static int strided(int x, @Comptime Stride stride) {
        return power(x, stride.step());
    }

    @OnEveryDevice
    void anObjectMadeInTheKernelIsHeldToItsMark(Device device) {
        int step = xs.length / 20;
        assertSameAsJava(device, new int[xs.length], out -> i -> out[i] = strided(xs[i], new Stride(step)), xs);

        String message = assertRefused(() -> device.forEach(4, i -> out[i] = strided(2, new Stride(i))), "@Comptime");

        assertThat(message).doesNotContain("ComptimeTest.strided(");
    }

    private static int triangle(int count) {
        int sum = 0;
        for (@Unroll int k = 0; k < count; k++) {
            sum += k;
        }
        return sum;
    }

    @OnEveryDevice
    void aLoopWithNoSecondPassLeavesTheOuterOneRolled(Device device) {
        assertSameAsJava(
                device,
                new int[xs.length],
                out -> i -> {
                    outer:
                    for (int j = 0; j < i % 9; j++) {
                        for (@Unroll int k = 0; k < 2 && j > 3; k++) {
                            continue outer;
                        }
                        out[i] += j;
                    }
                },
                xs);
    }

    @OnEveryDevice
    void unrollingHasItsLimits(Device device) {
        device.forEach(4, i -> out[i] = triangle(4096));

        assertThat(out).containsOnly(4096 * 4095 / 2);
        assertRefused(() -> device.forEach(4, i -> out[i] = triangle(4097)), "over 4096 passes", "triangle");
        assertRefused(() -> device.forEach(4, i -> out[i] = triangle(i)), "known only as it runs", "triangle");
    }

    private static int branching(int x, int depth) {
        return depth == 0 ? x : branching(x + 1, depth - 1) ^ branching(3 * x, depth - 1);
    }

    @Test
    @Timeout(180)
    void codeThatExplodesIsRefused() {
        Kernel1D unrolled = i -> {
            for (@Unroll int row = 0; row < 4000; row++) {
                for (@Unroll int column = 0; column < 4000; column++) {
                    if (xs[i] > column) {
                        out[i] += row;
                    }
                }
            }
        };

        assertRefused(() -> KernelCode.of(4, unrolled), "over 400000 instructions", "@Unroll");
    }

    @Test
    void aRecursionThatWouldExplodeIsNotInlined() {
        assertThat(KernelCode.of(4, i -> out[i] = branching(i, 50)).ir().lines())
                .hasSizeLessThan(200);
    }

    @Test
    @Timeout(180)
    void mathThatExplodesIsRefused() {
        Kernel1D kernel = i -> {
            double x = xs[i];
            for (@Unroll int k = 0; k < 4000; k++) {
                x = Math.max(Math.min(Math.max(Math.min(Math.max(x, 1), 9), 2), 8), 3);
                x = Math.min(Math.max(Math.min(Math.max(Math.min(x, 7), 4), 6), 5), k);
            }
            out[i] = (int) x;
        };
        assertRefused(
                () -> KernelCode.of(4, kernel).bytes(KernelCode.Language.SPIRV),
                "250000 operations",
                "ComptimeTest.java");
    }

    private int nested(@Comptime int levels, Stride first) {
        Stride[] carried = {first};
        for (int k = 0; levels > 0 && k < xs.length; k++) {
            carried[0] = new Stride(nested(levels - 1, carried[0]) + k);
        }
        return carried[0].step();
    }

    @Test
    void loopsThatCarryObjectsNestDeeply() {
        String code = KernelCode.of(4, i -> out[i] = nested(20, new Stride(i))).ir();
        assertThat(code.lines().filter(line -> line.contains("= loop "))).hasSize(20);
    }

    @OnEveryDevice
    void aMarkedArrayIsSmallAndNotWritten(Device device) {
        assertRefused(() -> device.forEach(4, byElement(out, new int[1025])), "array factors", "1024");
        assertRefused(() -> device.forEach(4, byElement(out, out)), "writes", "@Comptime");
    }

    @Test
    void aSiteThatKeepsRecompilingSaysWhyOnce() {
        try (Device device = Sugarcube.open("cpu");
                CapturedLog log = CapturedLog.start()) {
            for (int round = 0; round < 40; round++) {
                int steady = round;
                @Comptime int factor = round;
                device.forEach(4, i -> out[i] = steady);
                device.forEach(4, i -> out[i] = factor);
            }

            assertThat(log.containing("has been compiled"))
                    .singleElement(InstanceOfAssertFactories.STRING)
                    .contains("warning: ", "16 times", "factor is a constant", "from 14 to 15", "ComptimeTest.java:");
        }
    }

    @Specialized
    private static final class Library {
        static void fill(Device device, int[] out, @Comptime int value) {
            device.forEach(4, i -> out[i] = value);
        }
    }

    @Test
    void aSpecializedKernelMayHaveManyVersionsWithoutAWarning() {
        try (Device device = Sugarcube.open("cpu");
                CapturedLog log = CapturedLog.start()) {
            for (int round = 0; round < 20; round++) {
                Library.fill(device, out, round);
            }

            assertThat(log.containing("has been compiled")).isEmpty();
        }
    }

    @Test
    void aSiteMayServeManyClassesWithoutAWarning() {
        try (Device device = Sugarcube.open("cpu");
                CapturedLog log = CapturedLog.start()) {
            Object[] kinds = {1, 2L, 3f, 4.0, 'c'};
            for (Object first : kinds) {
                for (Object second : kinds) {
                    device.forEach(4, i -> out[i] = first.hashCode() + second.hashCode());
                    assertThat(out).containsOnly(first.hashCode() + second.hashCode());
                }
            }
            assertThat(log.containing("has been compiled")).isEmpty();
        }
    }
}

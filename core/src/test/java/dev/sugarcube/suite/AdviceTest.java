package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.OnEveryDevice;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

/** Everyday Java that no kernel can run is refused with advice that fits it. */
class AdviceTest {
    private final int[] out = new int[4];

    private record Point(int x, int y) {}

    private static void assertAdvice(Device device, Kernel1D kernel, String problem, String fix) {
        assertThat(assertRefused(() -> device.forEach(4, kernel), "AdviceTest.java"))
                .containsSubsequence(problem, "Fix: ", fix);
    }

    @OnEveryDevice
    void onStreamsAndCollections(Device device) {
        List<Integer> list = new ArrayList<>(List.of(1, 2, 3, 4));

        assertAdvice(device, i -> out[i] = IntStream.range(0, i).parallel().sum(), "parallel", "remove");
        assertAdvice(
                device,
                i -> out[i] = IntStream.range(0, i).filter(k -> k > 1).toArray().length,
                "buffer a stream",
                "local array");
        assertAdvice(
                device, i -> list.add(i), "ArrayList.add", "a captured list, set or map that the kernel only reads");
    }

    @OnEveryDevice
    void onRandomNumbers(Device device) {
        Random random = new Random(1);

        assertAdvice(device, i -> out[i] = (int) (9 * Math.random()), "random", "new SplittableRandom(seed + i)");
        assertAdvice(device, i -> out[i] = random.nextInt(), "captured random generator", "Philox");
    }

    @OnEveryDevice
    void onBuffersAndSegments(Device device) {
        IntBuffer buffer = IntBuffer.allocate(4);
        MemorySegment segment = Arena.ofAuto().allocate(16);

        assertAdvice(device, i -> buffer.put(i), "Buffer.put", "at an index or an offset");
        assertAdvice(device, i -> segment.fill((byte) i), "fill", "one number at a time");
    }

    @OnEveryDevice
    void onTheHostsCalls(Device device) {
        assertAdvice(device, i -> device.forEach(2, j -> out[j] = i), "Launcher.forEach, which", "for loop");
        assertAdvice(device, i -> out[i] = device.ints(4).get(0), "Device.ints, which", "a plain new array");
        try (IntArray values = device.ints(4)) {
            assertAdvice(device, i -> values.slice(i, 1).set(0, 1), "slice", "add the offset to the index");
        }
    }

    @OnEveryDevice
    void onPrintingAndCounting(Device device) {
        AtomicReference<Point> latest = new AtomicReference<>();

        assertAdvice(device, i -> System.out.printf("%d", i), "printf", "print or println");
        assertAdvice(device, _ -> latest.getAndSet(null), "getAndSet", "an AtomicInteger");
    }

    @OnEveryDevice
    void onArrays(Device device) {
        int[][] rows = new int[100][4];

        assertAdvice(device, i -> rows[i] = new int[5], "a new int[] in array rows", "make the arrays on the host");
    }

    @OnEveryDevice
    void onObjects(Device device) {
        assertAdvice(device, i -> out[i] = new Object().hashCode(), "Object.hashCode", "write that method out");
        assertAdvice(device, i -> out[i] = new Point(i, 1).toString().length(), "String", "on the host");
        assertAdvice(
                device,
                i -> out[i] = new IllegalStateException("text").getStackTrace().length,
                "getStackTrace",
                "KernelFaultException");
    }
}

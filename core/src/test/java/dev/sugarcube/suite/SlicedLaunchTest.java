package dev.sugarcube.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Adapters;
import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.Graph;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Profile;
import dev.sugarcube.Settings;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.testing.Intercept;
import dev.sugarcube.testing.OnEveryDevice;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A launch that is cut into slices does what a whole one does. With a watchdog of 1 ms, all but the smallest are. */
class SlicedLaunchTest {
    private final AtomicInteger submissions = new AtomicInteger();

    private void onSliced(Device device, Consumer<Device> test) {
        Adapter counting = Intercept.resultOf(
                Adapter.class,
                Adapters.of(device.info()),
                "open",
                Backend.class,
                backend -> Intercept.resultOf(Backend.class, backend, "submit", Long.class, ticket -> {
                    submissions.incrementAndGet();
                    return ticket;
                }));
        try (Device gpu = Adapters.open("sliced", counting, Settings.of().with("watchdogMillis", 1))) {
            test.accept(gpu);
        }
    }

    /** Runs a launch that the device has not timed yet. The cpu driver has no grid, and cuts none. */
    private void assertSliced(Device device, Device gpu, Runnable launch) {
        gpu.sync();
        int before = submissions.get();
        launch.run();
        gpu.sync();
        if (!device.info().driver().equals("cpu")) {
            assertThat(submissions.get() - before).as("submissions").isGreaterThan(2);
        }
    }

    private static int steps(int start) {
        int steps = 0;
        for (int n = start + 1; n != 1 && steps < 50; steps++) {
            n = n % 2 == 0 ? n / 2 : 3 * n + 1;
        }
        return steps;
    }

    @OnEveryDevice
    void eachItemOfALineOrAPlaneRunsOnce(Device device) {
        onSliced(device, gpu -> {
            for (int count : new int[] {2049, 9000}) {
                IntArray out = gpu.ints(count);
                assertSliced(device, gpu, () -> gpu.forEach(count, i -> out.set(i, out.get(i) + steps(i) + 1)));
                assertThat(out.toArray())
                        .isEqualTo(
                                IntStream.range(0, count).map(i -> steps(i) + 1).toArray());
            }

            int[] plane = new int[131 * 37];
            assertSliced(device, gpu, () -> gpu.forEach(131, 37, (x, y) -> plane[y * 131 + x] += steps(x * y) + x));
            assertThat(plane)
                    .isEqualTo(IntStream.range(0, plane.length)
                            .map(i -> steps(i % 131 * (i / 131)) + i % 131)
                            .toArray());

            int length = 40_003;
            IntArray bits = gpu.ints(IntStream.range(0, length).toArray());
            assertSliced(device, gpu, () -> gpu.forEach(length, i -> bits.set(i, bits.get(i) + i)));
            assertThat(bits.toArray())
                    .isEqualTo(IntStream.range(0, length).map(i -> 2 * i).toArray());
        });
    }

    @OnEveryDevice
    void groupsKeepTheirPlacesAndTheirBarriers(Device device) {
        onSliced(device, gpu -> {
            IntArray counts = gpu.ints(new int[] {5, 3, 2});
            for (Grid grid : new Grid[] {Grid.of(5, 3, 2, 4, 2, 1), Grid.indirect(counts, 4, 2, 1)}) {
                IntArray out = gpu.ints(30);
                assertSliced(
                        device,
                        gpu,
                        () -> gpu.launch(grid, item -> {
                            int[] sum = item.sharedInts(1);
                            Atomics.add(sum, 0, steps(item.globalIndex()));
                            item.barrier();
                            int place = item.groupX() + 10 * item.groupY() + 100 * item.groupZ();
                            int sizes = item.groupCountX() + 2 * item.groupCountY() + 3 * item.groupCountZ();
                            if (item.localIndex() == 0) {
                                Atomics.add(out, item.groupIndex(), 100_000 * sum[0] + 1000 * sizes + place);
                            }
                        }));
                assertThat(out.toArray())
                        .isEqualTo(IntStream.range(0, 30)
                                .map(group -> 100_000
                                                * IntStream.range(8 * group, 8 * group + 8)
                                                        .map(SlicedLaunchTest::steps)
                                                        .sum()
                                        + 17_000
                                        + group % 5
                                        + 10 * (group / 5 % 3)
                                        + 100 * (group / 15))
                                .toArray());
            }
        });
    }

    @OnEveryDevice
    void faultsPrintingAndProfilesAreThoseOfOneLaunch(Device device) {
        onSliced(device, gpu -> {
            int[] out = new int[3000];
            assertThatThrownBy(() -> gpu.forEach(3000, i -> out[i] = steps(i) / (i - 2345)))
                    .isInstanceOf(KernelFaultException.class)
                    .hasMessageContaining("item 2345");

            Kernel1D printing = i -> {
                if (steps(i) < 8 || i % 500 == 0) {
                    System.out.println("item " + i);
                }
            };
            assertThat(printedBy(() -> assertSliced(device, gpu, () -> gpu.forEach(3000, printing))))
                    .isEqualTo(printedBy(() -> IntStream.range(0, 3000).forEach(printing::run)));

            IntArray counts = gpu.ints(3000);
            Profile profile = gpu.profile(() -> gpu.forEach(3000, i -> counts.set(i, steps(i))));
            assertThat(profile.launches()).isOne();
            assertThat(profile.duration())
                    .hasValueSatisfying(time -> assertThat(time).isGreaterThan(Duration.ZERO));
        });
    }

    @OnEveryDevice
    void aReplayIsCutToo(Device device) {
        onSliced(device, gpu -> {
            IntArray out = gpu.ints(3000);
            IntParam step = new IntParam(1);
            try (Graph graph = gpu.capture(() -> {
                gpu.forEach(3000, i -> out.set(i, out.get(i) + step.get() * steps(i)));
                gpu.forEach(3000, i -> out.set(i, out.get(i) + 1));
            })) {
                assertSliced(device, gpu, graph::replay);
                step.set(10);
                graph.replay();
                graph.replay();
            }
            assertThat(out.toArray())
                    .isEqualTo(
                            IntStream.range(0, 3000).map(i -> 21 * steps(i) + 3).toArray());
        });
    }

    private static String printedBy(Runnable action) {
        PrintStream original = System.out;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        System.setOut(new PrintStream(bytes, true, UTF_8));
        try {
            action.run();
        } finally {
            System.setOut(original);
        }
        return bytes.toString(UTF_8);
    }
}

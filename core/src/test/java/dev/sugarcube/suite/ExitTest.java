package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.ChildJvm;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.ProcessResult;
import dev.sugarcube.testing.Threads;
import java.nio.file.Path;
import java.util.logging.Logger;
import org.junit.jupiter.api.io.TempDir;

/** The JVM exits cleanly with arrays open and work queued. {@code -Dsugarcube.test.exits} says how often to try. */
class ExitTest {
    private static final int AT_ONCE = Math.min(4, Runtime.getRuntime().availableProcessors());
    private static final String QUEUED = "work is queued";

    @OnEveryDevice
    void byReturningFromMain(Device device) {
        assertCleanExits(device, "return");
    }

    @OnEveryDevice
    void byCallingExit(Device device) {
        assertCleanExits(device, "exit");
    }

    @OnEveryDevice
    void whenSeveralJvmsUnpackTheirLibrariesAtOnce(Device device, @TempDir Path empty) {
        assumeTrue(Breadth.isFull(device) || device.info().driver().equals("vulkan"), "only vulkan unpacks any");
        Threads.share(
                4,
                4,
                _ -> assertClean(ChildJvm.of(Abandon.class)
                        .property("java.io.tmpdir", empty.toString())
                        .run(device.info().id(), "exit")));
    }

    @OnEveryDevice
    void aShutdownHookIsToldWhyItsGpuIsClosed(Device device) {
        assumeFalse(device.info().driver().equals("cpu"), "cpu stays open");
        ProcessResult result = ChildJvm.of(LateUser.class).run(device.info().id());

        assertThat(result.status()).isZero();
        assertThat(result.output()).contains("is closed because the JVM is exiting");
    }

    @OnEveryDevice
    void everyFaultThatWasNeverThrownIsPrinted(Device device) {
        String way = device.info().driver().equals("cpu") ? "return" : "exit";
        ProcessResult result = ChildJvm.of(Careless.class).run(device.info().id(), way);

        assertThat(result.status()).isZero();
        assertThat(result.output())
                .containsOnlyOnce("fault 2")
                .contains("fault 3", "fault 4", "fault 5")
                .containsOnlyOnce("fault 6")
                .doesNotContain("fault 1");
    }

    private static void assertCleanExits(Device device, String way) {
        Threads.share(
                AT_ONCE,
                Math.max(1, Math.ceilDiv(exits(device), 2)),
                _ -> assertClean(ChildJvm.of(Abandon.class).run(device.info().id(), way)));
    }

    /** Each try costs a JVM, and the known crash at exit is in a vendor's driver, so real GPUs get most of them. */
    private static int exits(Device device) {
        return Integer.getInteger("sugarcube.test.exits", device.info().isGpu() ? 50 : Breadth.isThorough() ? 8 : 2);
    }

    private static void assertClean(ProcessResult result) {
        assertThat(result.status()).as("the status after:%n%s", result.output()).isZero();
        assertThat(result.output()).contains(QUEUED).doesNotContain("Exception", "WARNING", "VUID", "fatal error");
    }

    static final class LateUser {
        private LateUser() {}

        public static void main(String[] args) {
            Device device = Sugarcube.open(args[0]);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                while (true) {
                    device.sync();
                }
            }));
        }
    }

    static final class Careless {
        private Careless() {}

        private static void fail(Launcher on, int code) {
            IntArray array = on.device().ints(1);
            on.forEach(1, i -> {
                if (array.get(i) == 0) {
                    throw new IllegalStateException("fault " + code);
                }
            });
        }

        public static void main(String[] args) throws InterruptedException {
            // Its own shutdown hook then silences it.
            Logger.getGlobal().info("logging is in use");
            Device device = Sugarcube.open(args[0]);
            fail(device, 1);
            device.syncAsync().handle((_, _) -> true).join();
            fail(device, 2);
            Thread.ofPlatform().start(() -> fail(device, 3)).join();
            fail(device.newStream(), 4);
            DeviceStream stream = device.newStream();
            fail(stream, 5);
            var _ = stream.syncAsync();
            device.newStream().sync();
            // Not even submitted, most likely.
            fail(device, 6);
            if (args[1].equals("exit")) {
                System.exit(0);
            }
        }
    }

    static final class Abandon {
        private Abandon() {}

        public static void main(String[] args) {
            Device device = Sugarcube.open(args[0]);
            FloatArray array = device.floats(1 << 16);
            // More than a batch, so that some launches are on the device and some are yet to be submitted.
            for (int launch = 0; launch < 50; launch++) {
                device.forEach(array.length(), i -> array.set(i, 0.5f * array.get(i) + i));
            }
            System.out.println(QUEUED);
            if (args[1].equals("exit")) {
                System.exit(0);
            }
        }
    }
}

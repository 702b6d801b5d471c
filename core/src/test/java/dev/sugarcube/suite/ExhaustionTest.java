package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.ChildJvm;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.ProcessResult;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.List;

/** A call that finds the stack or the heap full throws, and the device works on. A failure may end its JVM. */
@SoftwareGpus({})
class ExhaustionTest {
    @OnEveryDevice
    void aFullStackRefusesWholeCalls(Device device) {
        assertHolds(ChildJvm.of(FullStack.class).run(device.info().id()));
    }

    @OnEveryDevice
    void aFullHeapLeavesTheDeviceWorking(Device device) {
        assertHolds(ChildJvm.of(FullHeap.class)
                .options(List.of("-Xmx48m"))
                .run(device.info().id()));
    }

    private static void assertHolds(ProcessResult result) {
        assertThat(result.output()).contains("held");
        assertThat(result.status()).isZero();
    }

    private static void increment(Device device, IntArray counter) {
        device.forEach(1, i -> counter.set(i, counter.get(i) + 1));
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    /** Tries each call at every depth on the way back from an overflow, so the first kernel is compiled there too. */
    static final class FullStack {
        private static final int TIMES = 3;
        private static final int ROUNDS = 25;

        private static int returned;
        private static int refusals;

        @SuppressWarnings("InfiniteRecursion")
        private static void descend(Runnable call) {
            try {
                descend(call);
            } catch (StackOverflowError _) {
                // This is the bottom.
            }
            if (returned < TIMES) {
                try {
                    call.run();
                    returned++;
                } catch (StackOverflowError _) {
                    refusals++;
                }
            }
        }

        private static void atTheBottom(Runnable call) throws InterruptedException {
            returned = 0;
            refusals = 0;
            Thread.ofPlatform().stackSize(240 << 10).start(() -> descend(call)).join();
            require(returned == TIMES && refusals > 0, returned + " calls returned, and " + refusals + " threw");
        }

        public static void main(String[] arguments) throws InterruptedException {
            try (Device device = Sugarcube.open(arguments[0])) {
                IntArray[] arrays = new IntArray[TIMES];
                for (int length : new int[] {8, 1 << 20}) {
                    atTheBottom(() -> arrays[returned] = device.ints(length));
                    require(device.memory().arrays() == TIMES, "after allocating: " + device.memory());
                    atTheBottom(() -> arrays[returned].close());
                    require(device.memory().arrays() == 0, "after closing: " + device.memory());
                }
                IntArray counter = device.ints(1);
                atTheBottom(() -> increment(device, counter));
                atTheBottom(() -> counter.get(0));
                require(counter.get(0) == TIMES, counter.get(0) + " launches ran");
                // These are compiled already, and fill whole batches.
                for (int round = 0; round < ROUNDS; round++) {
                    atTheBottom(() -> increment(device, counter));
                }
                require(counter.get(0) == TIMES * (1 + ROUNDS), counter.get(0) + " launches ran in all");
            }
            System.out.println("held");
        }
    }

    /** Fills the heap, and gives it back bit by bit until the calls get through. */
    static final class FullHeap {
        private static final int PIECE_BYTES = 256 << 10;

        public static void main(String[] arguments) {
            try (Device device = Sugarcube.open(arguments[0])) {
                IntArray counter = device.ints(1);
                increment(device, counter);
                device.sync();
                int returned = 1;
                int refusals = 0;
                byte[][] ballast = new byte[1024][];
                int pieces = 0;
                try {
                    for (; ; pieces++) {
                        ballast[pieces] = new byte[PIECE_BYTES];
                    }
                } catch (OutOfMemoryError _) {
                    // It is full.
                }
                while (pieces > 0) {
                    try {
                        increment(device, counter);
                        returned++;
                        counter.get(0);
                        device.ints(8).close();
                    } catch (OutOfMemoryError _) {
                        refusals++;
                    }
                    ballast[--pieces] = null;
                }
                int ran = counter.get(0);
                require(refusals > 0, "no call was refused");
                require(ran >= returned && ran <= returned + refusals, ran + " launches ran of " + returned);
                increment(device, counter);
                require(counter.get(0) == ran + 1, "a later launch did not run");
            }
            System.out.println("held");
        }
    }
}

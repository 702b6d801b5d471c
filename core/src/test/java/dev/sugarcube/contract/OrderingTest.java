package dev.sugarcube.contract;

import static dev.sugarcube.testing.Waits.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.IntArray;
import dev.sugarcube.Settings;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Threads;
import dev.sugarcube.testing.Waits;
import dev.sugarcube.testing.Waits.Background;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@NeverHangs
class OrderingTest {
    @Test
    void launchesThatDoNotConflictHaveNoBarrierBetweenThem() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray input = device.ints(new int[] {1, 2, 3, 4});
            IntArray halves = device.ints(new int[8]);
            IntArray other = device.ints(new int[4]);
            fake.occupy();

            Kernels.copy(device, input, halves.slice(0, 4));
            Kernels.copy(device, input, halves.slice(4, 4));
            Kernels.copy(device.newStream(), input, other);
            device.flush();

            assertThat(spelling(fake)).matches("\\|?DDD");
        }
    }

    @Test
    void eachKindOfConflictHasOneBarrier() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray a = device.ints(new int[4]);
            IntArray b = device.ints(new int[4]);
            fake.occupy();

            Kernels.set(device, a, 1);
            Kernels.copy(device, a, b);
            Kernels.set(device, a, 2);
            Kernels.set(device, a.slice(3, 1), 3);
            device.flush();

            assertThat(spelling(fake)).matches("\\|?D\\|D\\|D\\|D");
        }
    }

    private static String spelling(FakeDevice fake) {
        StringBuilder letters = new StringBuilder();
        for (Command command : fake.queue().commands(Command.class)) {
            letters.append(command instanceof Barrier ? '|' : command instanceof Dispatch ? 'D' : 'T');
        }
        return letters.toString();
    }

    @OnEveryDevice
    void aUseFollowsTheLastWriterAndAWriterFollowsEarlierReadersOnAnyStream(Device device) {
        int length = 5000;
        try (DeviceStream first = device.newStream();
                DeviceStream second = device.newStream();
                IntArray shared = device.ints(length);
                IntArray seen = device.ints(20L * length);
                IntArray spare = device.ints(1)) {
            for (int round = 0; round < 20; round++) {
                int value = round;
                // A longer line of tasks would put this stream's last if the streams only took turns.
                Kernels.increment(first, spare);
                Kernels.increment(first, spare);
                first.run(() -> shared.copyFrom(
                        IntStream.range(0, length).map(_ -> value).toArray()));
                Kernels.increment(second, shared);
                Kernels.copy(second, shared, seen.slice((long) round * length, length));
            }

            assertThat(seen.toArray())
                    .isEqualTo(IntStream.range(0, 20 * length)
                            .map(i -> i / length + 1)
                            .toArray());
        }
    }

    @ParameterizedTest
    @CsvSource({"interleaved, 1 11 2 12 3", "sequential, 1 2 3 11 12"})
    void streamsDrainedTogetherTakeTurnsOrGoOneByOne(String scheduling, String order) {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("scheduling", scheduling))) {
            Device device = fake.device();
            IntArray a = device.ints(new int[3]);
            IntArray b = device.ints(new int[12]);
            DeviceStream other = device.newStream();
            fake.occupy();

            Kernels.increment(device, a.slice(0, 1));
            Kernels.increment(other, b.slice(0, 11));
            Kernels.increment(other, b);
            Kernels.increment(device, a.slice(0, 2));
            Kernels.increment(device, a);
            device.flush();

            assertThat(fake.queue().commands(Dispatch.class))
                    .map(dispatch -> Long.toString(dispatch.scalars()[Scalar.WIDTH.index()]))
                    .containsExactly(order.split(" ", -1));
            fake.queue().release();
            assertThat(a.toArray()).containsExactly(3, 2, 1);
        }
    }

    @Test
    void oneStreamTooManyDrainsTheOthers() {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("streams", 3))) {
            IntArray array = fake.device().ints(new int[4]);
            fake.occupy();

            for (int i = 0; i < 4; i++) {
                assertThat(fake.queue().submissions()).isEmpty();
                Kernels.increment(fake.device().newStream(), array.slice(i, 1));
            }

            assertThat(fake.queue().commands(Dispatch.class)).hasSize(3);
        }
    }

    @Test
    void streamsOwnNothingNativeAndShareThePools() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            Runnable work = () -> {
                try (IntArray array = device.ints(new int[] {1})) {
                    Kernels.increment(device, array);
                    assertThat(array.toArray()).containsExactly(2);
                }
            };
            // This keeps its page from being given back.
            IntArray kept = device.ints(1);
            work.run();
            int pages = fake.liveStorages(Storage.Kind.DEVICE);

            for (int i = 0; i < 50; i++) {
                device.newStream().run(work);
                inBackground(Thread.ofVirtual(), work).join();
            }

            assertThat(fake.liveStorages(Storage.Kind.DEVICE)).isEqualTo(pages);
            assertThat(fake.calls().count(Call.LOAD)).isOne();
            kept.close();
        }
    }

    @Test
    void onePollerServesAllStreamsSleepsWhenIdleAndEndsWithTheDevice() throws InterruptedException {
        Set<Thread> before = pollers();
        Thread poller;
        try (FakeDevice fake = new FakeAdapter().start()) {
            Threads.race(4, _ -> fake.device().ints(4).toArrayAsync().join());
            Set<Thread> started = pollers();
            started.removeAll(before);
            assertThat(started).hasSize(1);
            poller = started.iterator().next();

            Waits.until(
                    "the poller sleeps with no timeout",
                    () -> poller.getState() == Thread.State.WAITING
                            && Waits.isIn(
                                    poller, "AbstractQueuedSynchronizer$ConditionObject", "awaitUninterruptibly"));
        }
        poller.join();
    }

    private static Set<Thread> pollers() {
        Set<Thread> threads = new HashSet<>(Thread.getAllStackTraces().keySet());
        threads.removeIf(thread -> !thread.getName().equals("sugarcube-poller"));
        return threads;
    }

    @Test
    void aSyncCompletesOnlyAfterALoneWriteOnAnotherStream() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = fake.device().ints(new int[4]);
            fake.occupy();
            fake.device().newStream().run(() -> array.set(0, 1));

            CompletableFuture<Void> future = fake.device().syncAsync();
            fake.queue().release(1);

            Background blocking = inBackground(fake.device()::sync).blockedOnDevice();
            assertThat(future).isNotDone();
            fake.queue().release();
            future.join();
            blocking.join();
        }
    }
}

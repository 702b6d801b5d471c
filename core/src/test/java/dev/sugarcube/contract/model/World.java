package dev.sugarcube.contract.model;

import static dev.sugarcube.testing.Waits.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.IntArray;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.Waits.Background;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The arrays and streams that the threads of one random program share. The seed fixes each thread's steps. */
final class World {
    private static final int ARRAYS = 5;
    private static final int LITTER = 7;
    private static final int SHARED_STREAMS = 3;
    private static final List<Step> DECK = Arrays.stream(Step.values())
            .flatMap(step -> Collections.nCopies(step.weight, step).stream())
            .toList();

    private final Device device;
    private final Supplier<Boolean> driverFailed;
    private final List<ModelArray> arrays = new ArrayList<>();
    private final List<ModelStream> sharedStreams = new ArrayList<>();
    private final AtomicReferenceArray<IntArray> litter = new AtomicReferenceArray<>(LITTER);
    private final AtomicInteger numbers = new AtomicInteger();

    /** Once the driver has failed, any call may throw. One that returns must still be right. */
    World(Device device, Supplier<Boolean> driverFailed) {
        this.device = device;
        this.driverFailed = driverFailed;
        for (int i = 0; i < ARRAYS; i++) {
            arrays.add(new ModelArray(device.ints(ModelArray.LENGTH)));
        }
        for (int i = 0; i < SHARED_STREAMS; i++) {
            DeviceStream stream = device.newStream();
            sharedStreams.add(new ModelStream(this, () -> stream));
        }
    }

    Device device() {
        return device;
    }

    /** Replaces an array that no other step uses, so that pages fill, thin out and are relocated. */
    void litter(int number) {
        int most = (int) Math.min(device.info().maxArrayBytes() / Integer.BYTES, 1 << 20);
        IntArray next = device.ints(1 + new SplittableRandom(number).nextInt(number % 2 == 0 ? most : 1 << 14));
        try {
            next.set(0, next.length());
        } finally {
            discard(litter.getAndSet(number % LITTER, next));
        }
    }

    private void discard(IntArray array) {
        // Only a stream of its own has no errors that the model expects elsewhere.
        try (array;
                DeviceStream own = device.newStream()) {
            if (array != null && !hasDriverFailed()) {
                own.run(() -> assertThat(array.get(0)).isEqualTo(array.length()));
            }
        }
    }

    boolean hasDriverFailed() {
        return driverFailed.get();
    }

    /** Runs a program on threads of which every other is virtual, and then checks all that it has left. */
    void run(long seed, int threads, int steps) {
        SplittableRandom seeds = new SplittableRandom(seed);
        List<Background> workers = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            SplittableRandom random = seeds.split();
            Thread.Builder builder = i % 2 == 0 ? Thread.ofPlatform().daemon() : Thread.ofVirtual();
            workers.add(inBackground(builder, () -> work(random, steps)));
        }
        workers.forEach(Background::join);
        sharedStreams.forEach(this::drain);
        for (ModelArray array : arrays) {
            for (int start = 0; start < ModelArray.LENGTH; start += ModelArray.LENGTH / 4) {
                var quarter = new ModelArray.Range(array, start, ModelArray.LENGTH / 4);
                take(Step.READ, sharedStreams.getFirst(), quarter, quarter);
            }
        }
    }

    /** Asserts that overwriting makes every array usable again, whatever has failed, and closes them. */
    void recoverAndClose() {
        int[] values = IntStream.range(0, ModelArray.LENGTH).toArray();
        for (ModelArray array : arrays) {
            array.whole().actual().copyFrom(values);
            assertThat(array.whole().actual().toArray()).isEqualTo(values);
            array.close();
        }
        IntStream.range(0, LITTER).forEach(i -> discard(litter.getAndSet(i, null)));
    }

    private void work(SplittableRandom random, int steps) {
        ModelStream own = new ModelStream(this, device::stream);
        for (int i = 0; i < steps; i++) {
            ModelStream stream = random.nextBoolean() ? own : sharedStreams.get(random.nextInt(SHARED_STREAMS));
            int length = random.nextInt(3) == 0 ? ModelArray.LENGTH : random.nextInt(1, ModelArray.LENGTH / 2);
            take(DECK.get(random.nextInt(DECK.size())), stream, range(random, length), range(random, length));
        }
        drain(own);
    }

    private ModelArray.Range range(SplittableRandom random, int length) {
        return new ModelArray.Range(
                arrays.get(random.nextInt(ARRAYS)), random.nextInt(ModelArray.LENGTH - length + 1), length);
    }

    private void drain(ModelStream stream) {
        ModelArray.Range any = arrays.getFirst().whole();
        take(Step.SYNC, stream, any, any);
        stream.finishChecks();
        stream.windows.abandonAll();
    }

    private void take(Step step, ModelStream stream, ModelArray.Range source, ModelArray.Range target) {
        List<Lock> locks = new ArrayList<>(List.of(stream.lock));
        arrays.stream()
                .filter(array -> array == source.array() || array == target.array())
                .forEach(array -> locks.add(array.lock));
        locks.forEach(Lock::lock);
        try {
            var operands = new Step.Operands(this, stream, source, target, numbers.incrementAndGet());
            stream.actual().run(() -> step.take(operands));
        } catch (SugarcubeException e) {
            if (!hasDriverFailed()) {
                throw e;
            }
        } finally {
            locks.forEach(Lock::unlock);
        }
    }
}

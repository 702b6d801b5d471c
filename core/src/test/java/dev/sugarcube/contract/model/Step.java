package dev.sugarcube.contract.model;

import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.PersistentScope;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * What a random program can do. Each step acts on the device and then on the model, so one that the device refuses
 * changes neither. A new kind of step needs only a constant and its case.
 */
enum Step {
    MAP(6),
    ACCUMULATE(6),
    REVERSE(3),
    DIVIDE(4),
    FAULT(1),
    INDIRECT(2),
    WRITE(5),
    COPY(4),
    RENEW(2),
    RENEW_PERSISTENT(1),
    LITTER(2),
    CLEAN_UP(2),
    CAPTURE(2),
    REPLAY(5),
    CLOSE_GRAPH(1),
    START_PROFILE(2),
    END_PROFILE(2),
    ABANDON_PROFILE(1),
    READ(2),
    READ_ASYNC(3),
    READ_BY_KERNEL(1),
    FLUSH(1),
    SYNC(1),
    SYNC_ASYNC(1);

    private static final int[] NOTHING = {};

    /** How often the step is drawn. */
    final int weight;

    Step(int weight) {
        this.weight = weight;
    }

    /**
     * What a step works on, all locked. The calling thread's launches and transfers go to the stream.
     *
     * @param source as long as the target, which it may overlap
     * @param number one that no other step has
     */
    record Operands(World world, ModelStream stream, ModelArray.Range source, ModelArray.Range target, int number) {
        Device device() {
            return world.device();
        }
    }

    void take(Operands operands) {
        switch (this) {
            case MAP, ACCUMULATE, REVERSE, DIVIDE, FAULT, INDIRECT -> launch(operands);
            case WRITE, COPY, RENEW, RENEW_PERSISTENT -> overwrite(operands);
            case LITTER -> operands.world().litter(operands.number());
            case CLEAN_UP -> operands.device().cleanup();
            case CAPTURE -> operands.target().array().setGraph(ModelGraph.capture(operands));
            case REPLAY -> operands.target().array().replay(operands);
            case CLOSE_GRAPH -> operands.target().array().setGraph(null);
            case START_PROFILE -> operands.stream().windows.start();
            case END_PROFILE -> operands.stream().windows.end(operands.number());
            case ABANDON_PROFILE -> operands.stream().windows.abandon(operands.number());
            default -> observe(operands);
        }
    }

    private void launch(Operands on) {
        if (on.source().overlaps(on.target())) {
            return;
        }
        Device device = on.device();
        IntArray from = on.source().actual();
        IntArray to = on.target().actual();
        int[] in = on.source().values();
        int[] old = on.target().values();
        int n = in.length;
        int k = on.number();
        boolean spoilt = on.source().isSpoilt();
        // An indirect launch checks its counts with a launch of its own.
        on.stream().windows.count(this == INDIRECT ? 2 : 1);
        switch (this) {
            case MAP -> {
                device.forEach(n, i -> to.set(i, 3 * from.get(i) + k));
                on.target().expect(i -> 3 * in[i] + k, spoilt);
            }
            case ACCUMULATE -> {
                device.forEach(n, i -> to.set(i, 5 * to.get(i) + from.get(i)));
                on.target()
                        .expect(i -> 5 * old[i] + in[i], spoilt || on.target().isSpoilt());
            }
            case REVERSE -> {
                device.forEach(n, i -> to.set(i, from.get(n - 1 - i)));
                on.target().expect(i -> in[n - 1 - i], spoilt);
            }
            case DIVIDE, FAULT -> {
                int divisor = this == FAULT ? 0 : 3;
                device.forEach(n, i -> {
                    // Every item reads, so a spoilt element anywhere in the source takes the fault's place.
                    int value = from.get(i);
                    if (divisor == 0 && i == n / 2) {
                        throw new IllegalStateException("planned fault " + k);
                    }
                    to.set(i, value / Math.max(divisor, 1));
                });
                on.target().expect(i -> in[i] / 3, spoilt || this == FAULT);
                if (this == FAULT && !spoilt) {
                    on.stream().expectFault(k);
                }
            }
            default -> {
                int groups = k % (n + 1);
                try (IntArray counts = device.ints(new int[] {groups, 1, 1})) {
                    device.launch(Grid.indirect(counts, 1), item -> {
                        int i = item.globalIndex();
                        to.set(i, to.get(i) - from.get(i));
                    });
                }
                on.target()
                        .expect(
                                i -> i < groups ? old[i] - in[i] : old[i],
                                spoilt || on.target().isSpoilt());
            }
        }
    }

    private void overwrite(Operands on) {
        ModelArray.Range target = on.target();
        switch (this) {
            case WRITE -> {
                int[] sent = IntStream.range(0, target.length())
                        .map(i -> on.number() + i)
                        .toArray();
                target.actual().copyFrom(sent);
                Arrays.fill(sent, -1);
                target.expect(i -> on.number() + i, false);
            }
            case COPY -> {
                int[] in = on.source().values();
                target.actual().copyFrom(on.source().actual());
                target.expect(i -> in[i], on.source().isSpoilt());
            }
            case RENEW -> target.array().replaceWith(on.device().ints(ModelArray.LENGTH));
            default -> {
                try (PersistentScope _ = on.device().persistentScope()) {
                    target.array().replaceWith(on.device().ints(ModelArray.LENGTH));
                }
            }
        }
    }

    private void observe(Operands on) {
        ModelStream stream = on.stream();
        IntArray from = on.source().actual();
        int[] expected = on.source().isSpoilt() ? null : on.source().values();
        switch (this) {
            case READ -> stream.check(expected, from::toArray);
            case READ_ASYNC -> stream.checkLater(expected, from.toArrayAsync());
            case READ_BY_KERNEL ->
                stream.check(expected, () -> {
                    int[] plain = new int[from.length()];
                    stream.windows.count(expected == null ? 0 : 1);
                    on.device().forEach(plain.length, i -> plain[i] = from.get(i));
                    return plain;
                });
            case FLUSH -> stream.mayReport(stream.actual()::flush);
            case SYNC ->
                stream.check(NOTHING, () -> {
                    on.device().sync();
                    return NOTHING;
                });
            case SYNC_ASYNC ->
                stream.checkLater(NOTHING, on.device().syncAsync().thenApply(_ -> NOTHING));
            default -> throw new AssertionError(this + " has no case");
        }
    }
}

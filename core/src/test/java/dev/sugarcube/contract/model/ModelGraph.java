package dev.sugarcube.contract.model;

import dev.sugarcube.Device;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.IntParam;
import java.util.stream.IntStream;

/** A graph over one range of an array, beside what a replay must do to that range. */
final class ModelGraph {
    private final ModelArray.Range range;
    private final IntParam divisor = new IntParam(1);
    private final IntParam code = new IntParam(0);
    private final int frozen;
    private final Graph actual;

    /** Whether the array that it was captured on has been closed, so that its results no longer show. */
    boolean isOrphan;

    private ModelGraph(Step.Operands on) {
        range = on.target();
        frozen = on.number();
        Device device = on.device();
        IntArray array = range.actual();
        int n = range.length();
        int[] written = IntStream.range(0, n).map(i -> frozen - i).toArray();
        actual = device.capture(() -> {
            try (IntArray sum = device.ints(n);
                    IntArray added = device.ints(written)) {
                device.forEach(n, i -> sum.set(i, sum.get(i) + 7 * array.get(n - 1 - i) + added.get(i)));
                device.forEach(n, i -> {
                    if (divisor.get() == 0 && i == 0) {
                        throw new IllegalStateException("planned fault " + code.get());
                    }
                    added.set(i, sum.get(i) / Math.max(divisor.get(), 1));
                });
                array.copyFrom(added);
            }
        });
    }

    static ModelGraph capture(Step.Operands on) {
        return new ModelGraph(on);
    }

    void replay(Step.Operands on) {
        // What spoils an orphan's input is no longer known.
        int by = isOrphan ? 1 : on.number() % 5;
        divisor.set(by);
        code.set(on.number());
        actual.replay();
        on.stream().windows.count(2);
        if (!isOrphan) {
            int[] old = range.values();
            boolean spoilt = range.isSpoilt();
            range.expect(i -> (7 * old[old.length - 1 - i] + frozen - i) / Math.max(by, 1), spoilt || by == 0);
            if (by == 0 && !spoilt) {
                on.stream().expectFault(on.number());
            }
        }
    }

    void close() {
        actual.close();
    }
}

package dev.sugarcube.cli.verify;

import static dev.sugarcube.DeviceFeature.LONG_ATOMICS;
import static dev.sugarcube.testing.PlainJava.assertSame;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Updates for which many items contend, and whose result does not depend on their order. */
final class AtomicChecks extends Area {
    private static final int ITEMS = 20_480;
    private static final int BINS = 16;

    private final int[] values = randomInts(ITEMS, 1 << 30);

    AtomicChecks(Device device) {
        super(device, "atomics");
        add("ints", this::ints);
        add("floats", this::floats);
        add("longs", this::longs, LONG_ATOMICS);
        add("tickets", this::tickets);
        add("shared memory", this::shared);
    }

    private void ints() {
        assertSameAsJava(
                device,
                new int[5 * BINS],
                out -> i -> {
                    int bin = 5 * (i % BINS);
                    Atomics.add(out, bin, values[i]);
                    Atomics.min(out, bin + 1, -values[i]);
                    Atomics.max(out, bin + 2, values[i]);
                    Atomics.xor(out, bin + 3, values[i]);
                    Atomics.or(out, bin + 4, 1 << values[i] % 23);
                },
                values);
    }

    /** Sums of small whole numbers are exact in any order. */
    private void floats() {
        assertSameAsJava(
                device,
                new float[2 * BINS],
                out -> i -> {
                    Atomics.add(out, 2 * (i % BINS), (float) (values[i] % 100));
                    Atomics.min(out, 2 * (i % BINS) + 1, (float) -values[i]);
                },
                values);
    }

    private void longs() {
        assertSameAsJava(
                device,
                new long[2 * BINS],
                out -> i -> {
                    Atomics.add(out, 2 * (i % BINS), 1000L * values[i]);
                    Atomics.max(out, 2 * (i % BINS) + 1, 1000L * values[i]);
                },
                values);
    }

    private void tickets() {
        int[] counter = new int[1];
        int[] tickets = new int[ITEMS];
        device.forEach(ITEMS, i -> tickets[i] = Atomics.add(counter, 0, 1));
        Arrays.sort(tickets);
        assertSame("The tickets", IntStream.range(0, ITEMS).toArray(), tickets);
    }

    private void shared() {
        int size = 256;
        int[] counts = new int[ITEMS / size * BINS];
        device.launch(Grid.covering(ITEMS, size), item -> {
            int[] bins = item.sharedInts(BINS);
            Atomics.add(bins, values[item.globalIndex()] % BINS, 1);
            item.barrier();
            if (item.localIndex() < BINS) {
                counts[item.groupIndex() * BINS + item.localIndex()] = bins[item.localIndex()];
            }
        });
        int[] expected = new int[counts.length];
        for (int i = 0; i < ITEMS; i++) {
            expected[i / size * BINS + values[i] % BINS]++;
        }
        assertSame("The counts", expected, counts);
    }
}

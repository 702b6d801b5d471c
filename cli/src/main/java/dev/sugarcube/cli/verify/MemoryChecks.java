package dev.sugarcube.cli.verify;

import static dev.sugarcube.DeviceFeature.BYTE_ARRAYS;
import static dev.sugarcube.DeviceFeature.SHORT_ARRAYS;
import static dev.sugarcube.testing.PlainJava.assertSame;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;

import dev.sugarcube.Device;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.KernelFaultException;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The order of loads, stores and launches, transfers, and faults. */
final class MemoryChecks extends Area {
    private static final int ITEMS = 1001;

    MemoryChecks(Device device) {
        super(device, "memory");
        add("swaps", this::swaps);
        add("a load after a store at an index from the data", this::storesThenLoads);
        add("neighbouring bytes", this::bytes, BYTE_ARRAYS);
        add("neighbouring shorts", this::shorts, SHORT_ARRAYS);
        add("dependent launches and replays", this::chain);
        add("a large launch and its transfers", this::large);
        add("an index out of bounds", this::fault);
    }

    private void swaps() {
        int[] values = randomInts(2 * ITEMS, 1 << 30);
        assertSameAsJava(
                device,
                values,
                out -> i -> {
                    int kept = out[i];
                    out[i] = out[out.length - 1 - i];
                    out[out.length - 1 - i] = kept;
                },
                IntStream.range(0, ITEMS).toArray());
    }

    private void storesThenLoads() {
        int[] picks = randomInts(ITEMS, 16);
        assertSameAsJava(
                device,
                randomInts(4 * ITEMS, 1000),
                out -> i -> {
                    int before = out[4 * i + picks[i] / 4];
                    out[4 * i + picks[i] % 4] = -i;
                    int after = out[4 * i + picks[i] / 4];
                    out[4 * i] += 7 * before + after;
                },
                picks);
    }

    private void bytes() {
        int[] values = randomInts(ITEMS, 1000);
        assertSameAsJava(device, new byte[ITEMS], out -> i -> out[ITEMS - 1 - i] = (byte) values[i], values);
    }

    private void shorts() {
        int[] values = randomInts(ITEMS, 100_000);
        assertSameAsJava(device, new short[ITEMS], out -> i -> out[ITEMS - 1 - i] = (short) values[i], values);
    }

    private void chain() {
        int[] expected = randomInts(ITEMS, 1000);
        try (IntArray first = device.ints(expected);
                IntArray second = device.ints(ITEMS)) {
            IntParam step = new IntParam(0);
            Runnable launches = () -> {
                device.forEach(ITEMS, i -> second.set(i, 3 * first.get(ITEMS - 1 - i)));
                device.forEach(ITEMS, i -> first.set(i, second.get(ITEMS - 1 - i) + step.get()));
            };
            try (Graph graph = device.capture(launches)) {
                for (int round = 0; round < 100; round++) {
                    int addend = round;
                    step.set(addend);
                    (round % 3 == 0 ? launches : (Runnable) graph::replay).run();
                    Arrays.setAll(expected, i -> 3 * expected[i] + addend);
                }
            }
            assertSame("The array", expected, first.toArray());
        }
    }

    /** Has more groups than one axis of a grid may. */
    private void large() {
        int[] values = randomInts(17_000_003, 1 << 30);
        try (IntArray array = device.ints(values)) {
            device.forEach(values.length, i -> array.set(i, i % 3 == 0 ? array.get(i) ^ i : i));
            Arrays.setAll(values, i -> i % 3 == 0 ? values[i] ^ i : i);
            assertSame("The array", values, array.toArray());
        }
    }

    private void fault() {
        int[] indices = randomInts(ITEMS, ITEMS);
        indices[700] = 4711;
        int[] out = new int[ITEMS];
        try {
            device.forEach(ITEMS, i -> out[i] = indices[indices[i]]);
        } catch (KernelFaultException e) {
            if (String.valueOf(e.getMessage()).startsWith("Index 4711 out of bounds for length " + ITEMS)) {
                return;
            }
            throw e;
        }
        throw new AssertionError("Item 700 throws in Java, and the device reports no fault");
    }
}

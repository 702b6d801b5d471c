package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.Subgroup;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.PlainGroups;
import dev.sugarcube.testing.RoundTrip;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A load gives what memory holds at its place in the program, however late its value is used. */
@AlsoOn(RoundTrip.ID)
class MemoryOrderTest {
    private static final int GROUP = 32;
    private static final Grid GRID = Grid.of(3, GROUP);
    private static final int[] ITEMS = IntStream.range(0, 3 * GROUP).toArray();

    private static int[] ints(int length) {
        return new SplittableRandom(length).ints(length).toArray();
    }

    private static int own(Item item) {
        return item.groupIndex() * GROUP + item.localIndex();
    }

    private static int opposite(Item item) {
        return item.groupIndex() * GROUP + GROUP - 1 - item.localIndex();
    }

    @OnEveryDevice
    void elementsSwap(Device device) {
        int length = 2 * ITEMS.length + 1;
        assertSameAsJava(
                device,
                ints(length),
                values -> i -> {
                    int first = values[i];
                    int second = values[length - 1 - i];
                    values[i] = second;
                    values[length - 1 - i] = first;
                },
                ITEMS);
    }

    @OnEveryDevice
    void narrowNeighboursRotate(Device device) {
        byte[] bytes = new byte[4 * ITEMS.length];
        new SplittableRandom(1).nextBytes(bytes);
        assertSameAsJava(
                device,
                bytes,
                values -> i -> {
                    byte first = values[4 * i];
                    values[4 * i] = values[4 * i + 1];
                    values[4 * i + 1] = values[4 * i + 2];
                    values[4 * i + 2] = values[4 * i + 3];
                    values[4 * i + 3] = first;
                },
                ITEMS);
    }

    @OnEveryDevice
    void aValueOutlivesALoopThatOverwritesIt(Device device) {
        assertSameAsJava(
                device,
                ints(ITEMS.length),
                values -> i -> {
                    int[] own = {i, values[i], 3};
                    int inBuffer = values[i];
                    int inArray = own[i % 3];
                    int a = 1;
                    int b = i;
                    for (int pass = 0; pass < 2 + i % 3; pass++) {
                        own[pass % 3] += inArray;
                        values[i] += inBuffer + own[i % 3] * a;
                        int earlier = a;
                        a = b;
                        b = earlier;
                    }
                },
                ITEMS);
    }

    @OnEveryDevice
    void aLoadComesBeforeAnAtomic(Device device) {
        assertSameAsJava(
                device,
                ints(2 * ITEMS.length),
                values -> i -> {
                    int before = values[2 * i];
                    Atomics.add(values, 2 * i, i + 1);
                    values[2 * i + 1] = before;
                },
                ITEMS);
    }

    @OnEveryDevice
    void aLoadComesBeforeABarrier(Device device) {
        PlainGroups.assertSameAsJava(device, GRID, ints(ITEMS.length), values -> item -> {
            int[] shared = item.sharedInts(GROUP);
            shared[item.localIndex()] = own(item);
            item.barrier();
            int inBuffer = values[opposite(item)];
            int inShared = shared[GROUP - 1 - item.localIndex()];
            item.barrier();
            values[own(item)] = 0;
            shared[item.localIndex()] = 0;
            item.barrier();
            values[own(item)] = inBuffer + inShared + shared[0];
        });
    }

    @OnEveryDevice
    void aBarrierPublishesStoresOfEveryWidth(Device device) {
        byte[] bytes = new byte[ITEMS.length];
        float[] floats = new float[4 * ITEMS.length];
        long[] longs = new long[ITEMS.length];
        double[] doubles = new double[ITEMS.length];
        PlainGroups.assertSameAsJava(device, GRID, new long[ITEMS.length], out -> item -> {
            int own = own(item);
            int other = opposite(item);
            long sum = 0;
            for (int pass = 1; pass < 4; pass++) {
                bytes[own] = (byte) (own * pass);
                floats[4 * own] = own;
                floats[4 * own + 1] = pass;
                floats[4 * own + 2] = -own;
                floats[4 * own + 3] = own * pass;
                longs[own] = own * -0x1_8000_0001L * pass;
                doubles[own] = own * 0.1 - pass;
                item.barrier();
                float four = floats[4 * other]
                        + 2 * floats[4 * other + 1]
                        + 4 * floats[4 * other + 2]
                        + floats[4 * other + 3];
                sum = 31 * sum + bytes[other] + (int) four + longs[other] + Double.doubleToRawLongBits(doubles[other]);
                item.barrier();
            }
            out[own] = sum;
        });
    }

    @OnEveryDevice
    void allLanesTakePartInAnExchangeThatOnlySomeUse(Device device) {
        int[] values = ints(ITEMS.length);
        PlainGroups.assertSameAsJava(device, GRID, new int[ITEMS.length], out -> item -> {
            Subgroup subgroup = item.subgroup();
            int value = values[own(item)];
            int shuffled = subgroup.shuffle(3 * value, subgroup.size() - 1 - subgroup.lane());
            int ballot = subgroup.ballot(value < 0);
            out[own(item)] = subgroup.lane() % 2 == 0 ? shuffled : ballot;
        });
    }
}

package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;

import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.PlainGroups;

/** A load that its guard rules out touches no memory, also where a driver sees that all items would share it. */
class GuardedLoadTest {
    @OnEveryDevice
    void aCapturedIndexFarOutsideIsNeverRead(Device device) {
        double[] few = {1, 2, 3};
        for (int k : new int[] {456_611_732, Integer.MAX_VALUE, 2}) {
            assertSameAsJava(
                    device, new double[16], out -> i -> out[i] = i + (k < few.length ? few[k] : -2.7), new int[16]);
        }
    }

    @OnEveryDevice
    void norIsItInAGroupOfOneOrFromASharedArray(Device device) {
        int[] few = {1, 2, 3};
        for (int size : new int[] {1, 16}) {
            for (int k : new int[] {456_611_732, Integer.MAX_VALUE, 2}) {
                PlainGroups.assertSameAsJava(device, Grid.of(2, size), new int[2 * size], out -> item -> {
                    int[] shared = item.sharedInts(3);
                    shared[2] = 5;
                    item.barrier();
                    int fromShared = k < shared.length ? shared[k] : -1;
                    out[item.globalIndex()] = fromShared + (k < few.length ? few[few[k] - 1] : -7);
                });
            }
        }
    }
}

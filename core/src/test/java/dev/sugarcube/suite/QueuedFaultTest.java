package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Diagnostics.nextLine;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.List;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A launch over device arrays returns before it runs, so its fault is reported later and marks what it spoilt. */
class QueuedFaultTest {
    private static final String PROBLEM = "Index 4 out of bounds for length 4";

    /** Overruns an array of four, and returns the line that does it. */
    private static String overrun(Device device, IntArray source, IntArray out) {
        String line = nextLine();
        device.forEach(5, i -> out.set(i, source.get(0)));
        return line;
    }

    @OnEveryDevice
    void theNextSyncReportsItOnce(Device device) {
        try (IntArray source = device.ints(new int[] {7});
                IntArray out = device.ints(4)) {
            String line = overrun(device, source, out);

            assertFault(device::sync, PROBLEM, line);
            device.sync();
            assertThat(source.toArray()).containsExactly(7);
        }
    }

    @OnEveryDevice
    void theNextReadReportsItOnce(Device device) {
        try (IntArray source = device.ints(1);
                IntArray out = device.ints(4)) {
            String line = overrun(device, source, out);

            assertFault(out::toArray, PROBLEM, line);
            device.sync();
        }
    }

    @OnEveryDevice
    void futuresFailWithIt(Device device) {
        try (IntArray source = device.ints(1);
                IntArray out = device.ints(4)) {
            overrun(device, source, out);

            assertThatThrownBy(device.syncAsync()::join)
                    .cause()
                    .isInstanceOf(KernelFaultException.class)
                    .hasMessageContaining(PROBLEM);
            assertThatThrownBy(out.toArrayAsync()::join)
                    .cause()
                    .isInstanceOf(SugarcubeException.class)
                    .hasMessageContaining(PROBLEM);
        }
    }

    @OnEveryDevice
    void laterLaunchesNeitherThrowItNorLoseIt(Device device) {
        try (IntArray source = device.ints(1);
                IntArray out = device.ints(4);
                IntArray unrelated = device.ints(1)) {
            overrun(device, source, out);
            for (int launch = 0; launch < 1200; launch++) {
                device.forEach(1, i -> unrelated.set(i, unrelated.get(i) + 1));
            }

            assertFault(device::sync, PROBLEM);
            assertThat(unrelated.toArray()).containsExactly(1200);
        }
    }

    @OnEveryDevice
    void anOutputIsUnreadableUntilFullyOverwritten(Device device) {
        List<Consumer<IntArray>> overwrites = List.of(
                out -> out.fill(3),
                out -> out.copyFrom(new int[] {3, 3, 3, 3}),
                out -> device.forEach(4, i -> out.set(i, 3)));
        for (Consumer<IntArray> overwrite : overwrites) {
            try (IntArray source = device.ints(1);
                    IntArray out = device.ints(4)) {
                overrun(device, source, out);
                assertFault(device::sync, PROBLEM);

                assertSpoilt(out::toArray);
                assertSpoilt(() -> out.get(0));
                assertSpoilt(() -> out.slice(1, 2).toArray());
                out.slice(0, 3).fill(1);
                assertSpoilt(out::toArray);

                overwrite.accept(out);
                assertThat(out.toArray()).containsOnly(3);
            }
        }
    }

    @OnEveryDevice
    void whatIsComputedFromAnOutputIsSpoiltToo(Device device) {
        try (IntArray source = device.ints(1);
                IntArray out = device.ints(4);
                IntArray early = device.ints(4);
                IntArray late = device.ints(4)) {
            overrun(device, source, out);
            copy(device, out, early);
            assertFault(device::sync, PROBLEM);
            copy(device, early, late);
            out.fill(0);

            assertThat(out.toArray()).containsOnly(0);
            assertSpoilt(early::toArray);
            assertSpoilt(late::toArray);
        }
    }

    @OnEveryDevice
    void anOverwriteQueuedBeforeTheReportCounts(Device device) {
        try (IntArray source = device.ints(1);
                IntArray out = device.ints(4)) {
            overrun(device, source, out);
            out.fill(3);

            assertFault(device::sync, PROBLEM);
            assertThat(out.toArray()).containsOnly(3);
        }
    }

    @OnEveryDevice
    void aSpoiltArrayCannotBeReadThroughAPlainOne(Device device) {
        int[] plain = new int[4];
        try (IntArray source = device.ints(1);
                IntArray out = device.ints(4)) {
            overrun(device, source, out);
            assertFault(device::sync, PROBLEM);

            assertSpoilt(() -> device.forEach(4, i -> plain[i] = out.get(i)));
        }
    }

    @OnEveryDevice
    void recycledMemoryIsNotSpoilt(Device device) {
        try (IntArray source = device.ints(new int[] {7});
                IntArray out = device.ints(4)) {
            overrun(device, source, out);
        }
        try (IntArray fresh = device.ints(4)) {
            assertFault(device::sync, PROBLEM);
            assertThat(fresh.toArray()).containsOnly(0);
        }
    }

    @OnEveryDevice
    void aSliceIsCheckedAgainstItsOwnLength(Device device) {
        try (IntArray source = device.ints(1);
                IntArray whole = device.ints(100)) {
            overrun(device, source, whole.slice(10, 4));

            assertFault(device::sync, PROBLEM);
        }
    }

    @OnEveryDevice
    void storesOutOfBoundsTouchNoNeighbour(Device device) {
        int[] sevens = {7, 7, 7, 7};
        try (IntArray before = device.ints(sevens);
                IntArray out = device.ints(sevens);
                IntArray after = device.ints(sevens)) {
            device.forEach(20_000, i -> out.set(i - 10_000, -1));

            assertFault(device::sync, "out of bounds for length 4");
            assertThat(before.toArray()).isEqualTo(sevens);
            assertThat(after.toArray()).isEqualTo(sevens);
        }
    }

    private static void copy(Device device, IntArray from, IntArray to) {
        device.forEach(4, i -> to.set(i, from.get(i)));
    }

    private static void assertSpoilt(ThrowingCallable read) {
        assertThatThrownBy(read).isInstanceOf(SugarcubeException.class).hasStackTraceContaining(PROBLEM);
    }
}

package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.Diagnostics.nextLine;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonPrimitive;
import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.OnEveryDevice;
import java.io.File;

/** Java that cannot be a kernel is refused at the call, on every driver alike, and none of it runs. */
class RefusalTest {
    private final int[] out = new int[4];

    @OnEveryDevice
    void buildingAString(Device device) {
        String line = nextLine();
        Kernel1D kernel = i -> out[i] = labelLength(i);

        String message = assertRefused(() -> device.forEach(4, kernel), "String");

        assertThat(message).containsSubsequence("RefusalTest.labelLength(RefusalTest.java:", line);
        assertThat(out).containsOnly(0);
    }

    private static int labelLength(int index) {
        return ("item " + index).length();
    }

    @OnEveryDevice
    void aSynchronizedBlock(Device device) {
        assertRefused(() -> device.forEach(4, this::storeInBlock), "synchronized", "RefusalTest.storeInBlock(");
    }

    private void storeInBlock(int index) {
        synchronized (out) {
            out[index] = 1;
        }
    }

    private static final class Tally {
        private int sum;

        void add(int dividend, int divisor) {
            synchronized (this) {
                sum += dividend / divisor;
            }
        }
    }

    @OnEveryDevice
    void aBlockOnTheKernelsOwnObjectRuns(Device device) {
        device.forEach(4, i -> {
            Tally tally = new Tally();
            for (int k = i; k >= 0; k--) {
                try {
                    tally.add(6, k);
                } catch (ArithmeticException _) {
                    out[i] = tally.sum;
                }
            }
        });

        assertThat(out).containsExactly(0, 6, 9, 11);
    }

    @OnEveryDevice
    void aCauseInADependencyIsToldAtTheUsersCall(Device device) {
        String line = nextLine();
        Kernel1D kernel = i -> out[i] = new JsonPrimitive(i).getAsBigInteger().intValue();

        String message = assertRefused(
                () -> device.forEach(4, kernel),
                "cannot call com.google.gson.JsonPrimitive.getAsBigInteger, which would have to",
                "(at JsonPrimitive.java:");

        assertThat(message.lines().toList().get(1)).contains(line);
    }

    @OnEveryDevice
    void aSynchronizedMethod(Device device) {
        assertRefused(() -> device.forEach(4, i -> out[i] = lockedSquare(i)), "synchronized", "lockedSquare");
    }

    private static synchronized int lockedSquare(int x) {
        return x * x;
    }

    @OnEveryDevice
    void aNativeCall(Device device) {
        String line = nextLine();
        Kernel1D kernel = i -> out[i] = (int) System.nanoTime();

        assertRefused(() -> device.forEach(4, kernel), "nanoTime", line);
    }

    @OnEveryDevice
    void inputAndOutput(Device device) {
        String line = nextLine();
        Kernel1D kernel = i -> out[i] = new File("kernel-input").exists() ? 1 : 2;

        assertRefused(() -> device.forEach(4, kernel), line);
    }

    @OnEveryDevice
    void formatting(Device device) {
        String line = nextLine();
        Kernel1D kernel = i -> System.out.printf("%d", out[i]);

        assertRefused(() -> device.forEach(4, kernel), line);
    }

    @OnEveryDevice
    void aLocalArrayWhoseLengthVariesByItem(Device device) {
        String line = nextLine();
        Kernel1D kernel = i -> out[i] = scratchSum(i + 1, i);

        assertRefused(() -> device.forEach(4, kernel), "length", "RefusalTest.scratchSum(", line);
    }

    @OnEveryDevice
    void aLocalArrayOverAMebibyte(Device device) {
        String line = nextLine();
        Kernel1D kernel = i -> out[i] = scratchSum(262_145, i);

        assertRefused(() -> device.forEach(4, kernel), "RefusalTest.scratchSum(", line);
    }

    private static int scratchSum(int length, int at) {
        int[] scratch = new int[length];
        scratch[at] = 1;
        return scratch[0] + scratch[at / 2];
    }

    @OnEveryDevice
    void aRefusalRepeatsAndSpoilsNothing(Device device) {
        try (IntArray array = device.ints(new int[] {1, 2})) {
            Kernel1D kernel = i -> array.set(i, labelLength(i));

            String first = assertRefused(() -> device.forEach(2, kernel));
            String second = assertRefused(() -> device.forEach(2, kernel));
            device.forEach(2, i -> array.set(i, -array.get(i)));

            assertThat(second).isEqualTo(first);
            assertThat(array.toArray()).containsExactly(-1, -2);
        }
    }
}

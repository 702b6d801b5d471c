package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.sugarcube.Comptime;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.KeepConflictException;
import dev.sugarcube.KeepScope;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Kept arrays: kernels have their own copy, which a scope exchanges with the host's. */
class KeepTest {
    private static final int[] TABLE = {1, 2, 3};

    private static void add(Device device, int[] array, int from, int count, int amount) {
        device.forEach(count, i -> array[from + i] += amount);
    }

    private static void add(Device device, int[] array, int amount) {
        add(device, array, 0, array.length, amount);
    }

    private static int[] seenByKernels(Device device, int[] array) {
        int[] seen = new int[array.length];
        device.forEach(seen.length, i -> seen[i] = array[i]);
        return seen;
    }

    private static void addRowNumbers(Device device, int[][] matrix) {
        device.forEach(matrix[0].length, matrix.length, (column, row) -> matrix[row][column] += row);
    }

    @OnEveryDevice
    void eachSideSeesTheOthersChangesOnlyAfterAnExchange(Device device) {
        int[] x = {1, 2, 3, 4};
        long before = device.memory().arrays();

        try (KeepScope scope = device.keep(x, x)) {
            x[3] = 40;
            add(device, x, 0, 2, 10);
            device.sync();
            assertThat(x).containsExactly(1, 2, 3, 40);
            assertThat(seenByKernels(device, x)).containsExactly(11, 12, 3, 4);

            scope.sync();
            assertThat(x).containsExactly(11, 12, 3, 40);
            assertThat(seenByKernels(device, x)).isEqualTo(x);

            x[0] = 0;
            add(device, x, 3, 1, 1);
        }

        assertThat(x).containsExactly(0, 12, 3, 41);
        assertThat(device.memory().arrays()).isLessThanOrEqualTo(before);
        add(device, x, 1);
        assertThat(x).containsExactly(1, 13, 4, 42);
    }

    @OnEveryDevice
    void arraysOfEveryTypeAndOfNoElementsAreKept(Device device) {
        boolean[] flags = {false, true, false};
        byte[] bytes = {1, 2, 3};
        char[] chars = {'a', 'b', 'c'};
        long[] longs = {1, 2, 3};
        float[] floats = {0f, Float.NaN, 3};
        short[] none = {};

        try (KeepScope scope = device.keep(flags, bytes, chars, longs, floats, none, new int[0][], new int[70][0])) {
            flags[2] = true;
            bytes[2] = 9;
            device.forEach(2, i -> {
                flags[i] = !flags[i];
                bytes[i] += (byte) (1 + none.length);
                chars[i]++;
                longs[i] <<= 40;
                floats[2 * i] = -floats[2 * i];
            });
            scope.sync();
            device.forEach(1, _ -> bytes[2] += (byte) (flags[2] ? 1 : 0));
        }

        assertThat(flags).containsExactly(true, false, true);
        assertThat(bytes).containsExactly(2, 3, 10);
        assertThat(chars).containsExactly('b', 'c', 'c');
        assertThat(longs).containsExactly(1L << 40, 2L << 40, 3);
        assertThat(Arrays.equals(floats, new float[] {-0f, Float.NaN, -3})).isTrue();
    }

    @OnEveryDevice
    void aConflictLosesNeitherValue(Device device) {
        int[] x = {1, 2, 3, 4};
        KeepScope scope = device.keep(x);
        add(device, x, 0, 3, 10);
        x[1] = 12;
        x[3] = 40;

        assertThatThrownBy(scope::sync).hasMessage("""
                        Both the host and a kernel have changed element 1 of a kept int[4]: the host to 12 and a kernel \
                        to 12. The host's values stand, and this exception has the kernels'.
                        Fix: call the scope's sync() between one side's change and the other's.""");
        assertThat(seenByKernels(device, x)).isEqualTo(x).containsExactly(11, 12, 13, 40);

        add(device, x, 100);
        x[0] = x[2] = -1;
        assertThatThrownBy(scope::close)
                .hasMessageContaining("2 elements conflict")
                .isInstanceOfSatisfying(
                        KeepConflictException.class,
                        conflict -> assertThat(conflict.kernelsCopyOf(x)).containsExactly(111, 112, 113, 140));
        assertThat(x).containsExactly(-1, 112, -1, 140);
        scope.close();
        assertThatThrownBy(scope::sync).hasMessageContaining("The keep scope is closed");
    }

    @OnEveryDevice
    void randomChangesOfBothSidesAreMerged(Device device) {
        Random random = new Random(18);
        int[] x = new int[200_000];
        int[] host = x.clone();
        int[] kernels = x.clone();
        int[] base = x.clone();

        try (KeepScope scope = device.keep(x)) {
            for (int round = 1; round <= 12; round++) {
                int from = random.nextInt(x.length);
                int count = random.nextInt(x.length - from);
                add(device, x, from, count, round);
                for (int i = from; i < from + count; i++) {
                    kernels[i] += round;
                }
                for (int k = random.nextInt(4); k > 0; k--) {
                    int at = random.nextInt(x.length);
                    x[at] = host[at] = -round;
                }
                boolean conflicts =
                        IntStream.range(0, x.length).anyMatch(i -> host[i] != base[i] && kernels[i] != base[i]);
                if (conflicts) {
                    assertThatThrownBy(scope::sync).isInstanceOf(KeepConflictException.class);
                } else {
                    scope.sync();
                }
                Arrays.setAll(base, i -> host[i] = kernels[i] = host[i] != base[i] ? host[i] : kernels[i]);
                assertThat(Arrays.mismatch(x, base)).isEqualTo(-1);
                assertThat(Arrays.mismatch(seenByKernels(device, x), base)).isEqualTo(-1);
            }
        }
    }

    @OnEveryDevice
    void scopesNestAndOverlap(Device device) {
        int[] x = {1, 2};
        int[] y = {5, 6};
        KeepScope outer = device.keep(x, y);
        add(device, x, 0, 1, 10);
        add(device, y, 10);
        x[1] = 20;

        KeepScope inner = device.keep(x);
        assertThat(seenByKernels(device, x)).isEqualTo(x).containsExactly(11, 20);
        assertThat(y).containsExactly(5, 6);
        outer.close();
        add(device, x, 1);
        add(device, y, 1);
        assertThat(x).containsExactly(11, 20);
        assertThat(y).containsExactly(16, 17);
        inner.close();

        assertThat(x).containsExactly(12, 21);
    }

    @OnEveryDevice
    void aMatrixAndItsRowsShareOneCopy(Device device) {
        int[][] matrix = new int[100][3];
        int[] row = matrix[7];

        try (KeepScope scope = device.keep(matrix, row)) {
            addRowNumbers(device, matrix);
            add(device, row, 100);
            device.forEach(3, i -> row[i] += matrix[9][i]);
            matrix[7] = matrix[8];
            matrix[8] = row;
            addRowNumbers(device, matrix);
            assertThat(row).containsOnly(0);
            scope.sync();
            assertThat(row).containsOnly(7 + 100 + 9 + 7);

            try (Graph graph = device.capture(() -> addRowNumbers(device, matrix))) {
                graph.replay();
            }
        }

        assertThat(row).containsOnly(123 + 8);
        assertThat(matrix[7]).containsOnly(8 + 8 + 7);
        assertThat(matrix[99]).containsOnly(3 * 99);
    }

    @OnEveryDevice
    void aMatrixThatIsNotKeptLeadsToItsKeptRows(Device device) {
        int[] kept = {1, 1};
        int[][] matrix = {{1, 1}, kept, {1, 1}};
        addRowNumbers(device, matrix);

        try (var _ = device.keep(kept)) {
            addRowNumbers(device, matrix);
            assertThat(matrix).isDeepEqualTo(new int[][] {{1, 1}, {2, 2}, {5, 5}});
        }

        assertThat(kept).containsOnly(3);
    }

    private static final class Solver {
        int[] now = {1, 2};
        int[] next = {0, 0};
        int factor = 2;

        void step(Device device) {
            device.forEach(2, i -> next[i] = factor * now[i]);
        }
    }

    @OnEveryDevice
    void anObjectIsKeptWithItsFieldsAndItsArrays(Device device) {
        Solver solver = new Solver();
        int[] first = solver.next;

        try (KeepScope scope = device.keep(solver)) {
            solver.now = first;
            solver.next = new int[2];
            solver.factor = 10;
            solver.step(device);
            assertThat(first).containsOnly(0);
            scope.sync();
            assertThat(first).containsExactly(2, 4);
            solver.step(device);
            assertThat(solver.next).containsOnly(0);
        }

        assertThat(solver.next).containsExactly(20, 40);
    }

    @Test
    void theDebugDeviceRunsTheLambdaItselfOnTheKernelsCopy() {
        Solver solver = new Solver();
        int[][] matrix = {{0, 0}, solver.next};

        try (Device debug = Sugarcube.open("debug");
                KeepScope scope = debug.keep(solver, solver.next)) {
            solver.factor = 10;
            solver.step(debug);
            addRowNumbers(debug, matrix);
            assertThatThrownBy(() -> debug.forEachLong(3, i -> solver.now[(int) i] = solver.next[(int) i]))
                    .hasMessageContaining("The kernel threw java.lang.ArrayIndexOutOfBoundsException");
            assertThat(solver.next).containsOnly(0);
            scope.sync();
            assertThat(solver.now).isEqualTo(solver.next).containsExactly(3, 5);
        }
    }

    @OnEveryDevice
    void aKeptArrayIsNoConstantTable(Device device) {
        int[] out = new int[3];
        Runnable read = () -> device.forEach(3, i -> out[i] = TABLE[i]);
        read.run();

        try (var _ = device.keep(TABLE)) {
            add(device, TABLE, 10);
            read.run();
            add(device, TABLE, -10);
            @Comptime int[] constant = TABLE;
            assertThatThrownBy(() -> device.forEach(3, i -> out[i] = constant[i]))
                    .isInstanceOf(KernelCompileException.class)
                    .hasMessageContaining("cannot be @Comptime while it is kept");
        }

        assertThat(out).containsExactly(11, 12, 13);
    }

    @OnEveryDevice
    void aGraphReplaysOnlyInsideItsScope(Device device) {
        int[] x = {1, 2};
        KeepScope scope = device.keep(x);
        try (Graph graph = device.capture(() -> add(device, x, 1))) {
            graph.replay();
            scope.sync();
            x[0] = 10;
            scope.sync();
            graph.replay();
            scope.close();

            assertThat(x).containsExactly(11, 4);
            try (var _ = device.keep(x)) {
                assertThatThrownBy(graph::replay).hasMessageContaining("a keep scope that has closed");
            }
        }
    }

    @OnEveryDevice
    void aScopeThatClosesDuringACaptureSavesItsResults(Device device) {
        int[] x = {1};
        KeepScope scope = device.keep(x);
        add(device, x, 1);

        device.capture(scope::close).close();

        assertThat(x).containsExactly(2);
        assertThatThrownBy(() -> device.capture(() -> device.keep(x))).hasMessageContaining("cannot be captured");
    }

    @OnEveryDevice
    void whatAFaultHasSpoiltGoesBackToTheHostsValues(Device device) {
        assumeFalse(device.info().id().startsWith("debug"), "Plain Java spoils nothing");
        int[] x = {1, 2, 3};
        int[] derived = {4, 5, 6};
        int[][] apart = {{7}, {8}};
        int[] spoiltRow = apart[0];

        try (KeepScope scope = device.keep(apart, x, derived)) {
            add(device, apart[1], 1);
            x[0] = 10;
            assertThatThrownBy(() -> {
                        device.forEach(4, i -> spoiltRow[0] += x[i]++);
                        device.forEach(3, i -> derived[i] = x[i]);
                        scope.sync();
                    })
                    .isInstanceOf(KernelFaultException.class);
            assertThat(x).containsExactly(10, 2, 3);
            assertThat(derived).containsExactly(4, 5, 6);
            assertThat(apart).isDeepEqualTo(new int[][] {{7}, {9}});
            add(device, x, 1);
        }

        assertThat(x).containsExactly(11, 3, 4);
    }

    @OnEveryDevice
    void allThreadsAndStreamsShareTheCopyWhileItIsExchanged(Device device) {
        int[] x = new int[5];

        try (KeepScope scope = device.keep(x);
                DeviceStream stream = device.newStream()) {
            stream.forEach(1, _ -> x[0] = 1000);
            IntStream.range(0, 5).parallel().forEach(thread -> {
                for (int k = 0; k < 50; k++) {
                    if (thread < 4) {
                        add(device, x, thread, 1, 1);
                    } else {
                        x[4]++;
                        scope.sync();
                    }
                }
            });
        }

        assertThat(x).containsExactly(1050, 50, 50, 50, 50);
    }

    @OnEveryDevice
    void closingTheDeviceClosesItsScopes(Device device) {
        int[] x = {1};
        Device own = Sugarcube.open(device.info().id());
        KeepScope scope = own.keep(x);
        add(own, x, 1);
        assertThat(seenByKernels(device, x)).containsExactly(1);

        own.close();
        scope.close();

        assertThat(x).containsExactly(2);
        assertThatThrownBy(() -> own.keep(x)).hasMessageContaining("is closed");
    }

    @OnEveryDevice
    void whatCannotBeKeptIsNamed(Device device) {
        int[] x = {1};

        assertThatThrownBy(() -> device.keep(x, null, x))
                .isInstanceOf(NullPointerException.class)
                .hasMessageContaining("Argument 2 of keep is null");
        assertThatThrownBy(() -> device.keep(x, new AtomicInteger()))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("AtomicInteger, which cannot be kept");
        try (IntArray onDevice = device.ints(1);
                var _ = device.keep(onDevice)) {
            add(device, x, 1);
            assertThat(x).containsExactly(2);
        }
    }
}

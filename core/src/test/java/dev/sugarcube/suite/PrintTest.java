package dev.sugarcube.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.FloatVec;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.OnEveryDevice;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A launch prints what a plain loop over its items would. */
class PrintTest {
    private enum Side {
        LEFT,
        RIGHT
    }

    private record Hit(Side side, char mark, FloatVec at) {}

    private static final class Counter {
        final int[] cell = {1};

        @Override
        public String toString() {
            return "count " + cell[0];
        }
    }

    private static String printedBy(Runnable action) {
        PrintStream original = System.out;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        System.setOut(new PrintStream(bytes, true, UTF_8));
        try {
            action.run();
        } finally {
            System.setOut(original);
        }
        return bytes.toString(UTF_8);
    }

    private static void assertPrintsAsJava(Device device, int items, Kernel1D kernel) {
        String expected = printedBy(() -> IntStream.range(0, items).forEach(kernel::run));

        assertThat(printedBy(() -> device.forEach(items, kernel))).isNotEmpty().isEqualTo(expected);
    }

    @OnEveryDevice
    void everyPrimitiveAndAnyText(Device device) {
        double[] values = {0.1, -0.0, 1e300, Double.NaN, -3e9, 65};
        long large = 1L << 40;

        assertPrintsAsJava(device, values.length, i -> {
            double value = values[i];
            System.out.println("\"{}\\ \u0001 \u00e9 */\n");
            System.out.println(value);
            System.out.println((float) value);
            System.out.println(value > 0);
            System.out.print((char) ('a' + i));
            System.out.println();
            System.out.println(i + ": " + (byte) value + ' ' + (short) value + " " + (i - large) + (i == 2));
        });
    }

    private static void complain(String text) {
        System.out.println(text);
        throw new IllegalStateException("gave up");
    }

    @OnEveryDevice
    void anObjectIsPrintedInFullBeforeAThrow(Device device) {
        float[] xs = {1, -2};
        Kernel1D kernel = i -> {
            if (xs[i] < 0) {
                Hit hit = new Hit(Side.LEFT, 'x', FloatVec.of(i, xs[i]));
                complain("missed " + hit);
                throw new AssertionError();
            }
        };

        assertThat(printedBy(() -> Diagnostics.assertFault(() -> device.forEach(2, kernel), "gave up")))
                .isEqualToIgnoringNewLines("missed " + new Hit(Side.LEFT, 'x', FloatVec.of(1, -2)));
    }

    @OnEveryDevice
    void eachItemsCallsStayTogetherAndInOrder(Device device) {
        assertPrintsAsJava(device, 1000, i -> {
            for (int k = 0; k < i % 4; k++) {
                System.out.print(i * k + " ");
            }
            if (i % 3 == 0) {
                System.out.println(i % 2 == 0 ? "even" : "odd " + i);
            }
        });

        assertThat(printedBy(() -> device.forEach(2, 2, (column, row) -> System.out.print(column + "," + row + " "))))
                .isEqualTo("0,0 1,0 0,1 1,1 ");
        assertThat(printedBy(() -> device.launch(Grid.of(2, 3), item -> System.out.print(item.localIndex()))))
                .isEqualTo("012012");
    }

    @OnEveryDevice
    void itemsPrintOnBothSidesOfABarrier(Device device) {
        GridKernel kernel = item -> {
            int[] shared = item.sharedInts(2);
            shared[item.localIndex()] = item.globalIndex();
            System.out.print(" " + item.globalIndex());
            item.barrier();
            System.out.print(">" + shared[1 - item.localIndex()]);
        };

        assertThat(printedBy(() -> device.launch(Grid.of(2, 2), kernel))).isEqualTo(" 0>1 1>0 2>3 3>2");
        assertThatThrownBy(() -> device.capture(() -> device.launch(Grid.of(2, 2), kernel)))
                .hasMessageContaining("do not print");
    }

    @OnEveryDevice
    void objectsBuildersAndCapturedText(Device device) {
        for (String label : List.of("first", "second")) {
            assertPrintsAsJava(device, 4, i -> {
                Hit hit = new Hit(i < 2 ? Side.LEFT : Side.RIGHT, 'x', FloatVec.of(i, 0.5f));
                StringBuilder line = new StringBuilder(label).append(' ');
                if (i > 0) {
                    line.append(Integer.toString(i)).append((Object) (i == 1));
                }
                Object either = i == 3 ? null : i == 2 ? hit : Long.valueOf(i);
                System.out.println(line + " " + either);
                IO.println(hit);
            });
        }
    }

    @OnEveryDevice
    void whatWasPrintedBeforeAFaultAppears(Device device) {
        try (IntArray values = device.ints(new int[] {5, 6})) {
            Kernel1D kernel = i -> {
                System.out.print("[" + i);
                System.out.print(":" + values.get(i) + "]");
            };

            String printed = printedBy(() -> Diagnostics.assertFault(() -> device.forEach(3, kernel), "Index 2"));

            assertThat(printed).isEqualTo("[0:5][1:6][2");
            assertThat(printedBy(() -> device.dryRun().forEach(2, kernel))).isEmpty();
        }
    }

    @OnEveryDevice
    void tooMuchOutputThrowsOnceTheResultsAreStored(Device device) {
        int[][] out = new int[1][100_000];
        int[] divisor = {1};
        Kernel1D kernel = i -> {
            System.out.println(i);
            out[0][i] = i / (i == 99_999 ? divisor[0] : 1);
        };

        String printed = printedBy(() -> assertThatThrownBy(() -> device.forEach(100_000, kernel))
                .isExactlyInstanceOf(SugarcubeException.class)
                .hasMessageContainingAll("only 65535 of its calls", "Fix:"));

        assertThat(printed.lines().mapToInt(Integer::parseInt).toArray())
                .hasSize(65_535)
                .isSorted();
        assertThat(out[0]).isEqualTo(IntStream.range(0, 100_000).toArray());

        divisor[0] = 0;
        printedBy(() -> assertThatThrownBy(() -> device.forEach(100_000, kernel))
                .hasMessageContaining("Division by zero")
                .satisfies(fault -> assertThat(fault.getSuppressed()[0]).hasMessageContaining("1 MiB")));
    }

    @OnEveryDevice
    void anObjectThatTheLaunchChangesIsNotPrintedWithItsLaterText(Device device) {
        Counter counter = new Counter();
        int[] cell = counter.cell;

        String printed = printedBy(() -> assertThatThrownBy(() -> device.forEach(1, _ -> {
                    System.out.println("before: " + counter);
                    cell[0] = 2;
                }))
                .hasMessageContainingAll("Counter", "has changed", "Fix:"));

        assertThat(printed).isEmpty();
        assertThat(cell).containsExactly(2);
        assertPrintsAsJava(device, 2, i -> System.out.println(i + ": " + counter));
    }

    @OnEveryDevice
    void anExceptionsMessageMayDependOnABranch(Device device) {
        Diagnostics.assertFault(
                () -> device.forEach(3, i -> {
                    String problem = (i == 2 ? Side.RIGHT : Side.LEFT) + " at " + Integer.valueOf(i);
                    assert i < 2 : problem;
                }),
                "AssertionError: RIGHT at 2 (item 2)");
    }

    @Test
    @SuppressWarnings("ArrayToString")
    void whatCannotBeShownIsRefused() {
        Diagnostics.assertRefused(
                () -> KernelCode.of(9, i -> {
                    String row = "";
                    for (int k = 0; k < i; k++) {
                        row += k;
                    }
                    System.out.println(row);
                }),
                "in a loop",
                "System.out.print");
        Diagnostics.assertRefused(() -> KernelCode.of(1, i -> System.out.println(new int[] {i})), "String of a int[]");
        Diagnostics.assertRefused(() -> KernelCode.of(1, _ -> System.out.println(new Object())), "toString");
    }
}

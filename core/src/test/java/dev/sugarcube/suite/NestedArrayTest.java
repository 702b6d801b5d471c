package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFaultsLikeJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Arrays of arrays, captured and local. */
@SoftwareGpus("vulkan")
class NestedArrayTest {
    private static float[][] numbered(int rows, int columns) {
        float[][] matrix = new float[rows][columns];
        for (int k = 0; k < rows * columns; k++) {
            matrix[k / columns][k % columns] = k % 17 - 3;
        }
        return matrix;
    }

    /** Runs a kernel over one set of arrays on the device and over a second in plain Java, and compares the sets. */
    private static <A> void assertSameEffect(Device device, int items, Supplier<A> data, Function<A, Kernel1D> kernel) {
        A expected = data.get();
        A actual = data.get();
        IntStream.range(0, items).forEach(kernel.apply(expected)::run);

        device.forEach(items, kernel.apply(actual));

        assertThat(expected).isNotEqualTo(data.get());
        assertThat(actual).isEqualTo(expected);
    }

    @OnEveryDevice
    void aMatrixProductOfAnySize(Device device) {
        for (int size : new int[] {3, 70}) {
            float[][] a = numbered(size, size + 2);
            float[][] b = numbered(size + 2, 5);
            assertSameEffect(device, 5 * size, () -> new float[size][5], c -> i -> {
                float[] row = a[i / c[0].length];
                float sum = 0;
                for (int k = 0; k < b.length; k++) {
                    sum += row[k] * b[k][i % 5];
                }
                c[i / 5][i % 5] = sum;
            });
        }
    }

    @OnEveryDevice
    void rowsAreWalkedChosenAndCarried(Device device) {
        float[][] first = numbered(80, 3);
        float[][] second = numbered(90, 4);
        assertSameEffect(device, 80, () -> new float[80], out -> i -> {
            float[] best = second[i];
            for (float[] row : first) {
                best = row[i % 3] > best[best.length - 1] ? row : best;
            }
            for (float value : best) {
                out[i] = 2 * out[i] + value;
            }
        });
    }

    @OnEveryDevice
    void threeDimensionsOfNarrowElements(Device device) {
        assertSameEffect(
                device, 105, () -> new byte[3][5][7], cube -> i -> cube[i / 35][i / 7 % 5][i % 7] += (byte) (3 * i));
    }

    @OnEveryDevice
    void anIndexPastItsRowDoesNotReachTheNext(Device device) {
        float[][] matrix = numbered(100, 4);

        assertFaultsLikeJava(device, 5, i -> matrix[7][i] = 99, "Index 4 out of bounds for length 4", "a row of");

        assertThat(matrix[8]).isEqualTo(numbered(100, 4)[8]);
    }

    @OnEveryDevice
    void oneSiteTakesRectangularRaggedAndSharedRows(Device device) {
        List<Supplier<int[][]>> layouts = List.of(
                () -> new int[][] {{1, 2}, {3, 4}, {5, 6}},
                () -> new int[][] {{1, 2}, {3, 4, 5}, {6}},
                () -> new int[][] {{1, 2}, null, {5, 6}},
                () -> {
                    int[] shared = {1, 2};
                    return new int[][] {shared, shared, {5, 6}};
                },
                () -> new int[][] {{7, 8, 9}, {3, 4, 5}});
        for (Supplier<int[][]> layout : layouts) {
            assertSameEffect(device, 3, layout, rows -> column -> {
                int total = 0;
                for (int[] row : rows) {
                    if (row != null && column < row.length) {
                        row[column] += total + 1;
                        total += row[column];
                    }
                }
            });
        }
    }

    @OnEveryDevice
    void aRowMayAlsoBeCapturedByItself(Device device) {
        assertSameEffect(device, 4, () -> numbered(3, 4), matrix -> {
            float[] middle = matrix[1];
            return i -> {
                middle[i] += 10;
                matrix[2][i] = matrix[1][i];
                matrix[1][i] *= 2;
                matrix[0][i] = middle[i];
            };
        });
    }

    @OnEveryDevice
    void aNullRowFaults(Device device) {
        int[][] rows = {{1}, null};
        int[] out = new int[2];

        assertFaultsLikeJava(device, 2, i -> out[i] = rows[i][0], "null");
    }

    @OnEveryDevice
    void manyRowsMayBeShared(Device device) {
        Supplier<float[][]> shared = () -> {
            float[][] matrix = numbered(100, 2);
            matrix[99] = matrix[1];
            return matrix;
        };
        float[][] read = shared.get();

        assertSameEffect(device, 100, () -> new float[100], out -> i -> out[i] = read[i][1]);
        assertSameEffect(device, 100, shared, matrix -> i -> matrix[i][1]++);
    }

    @OnEveryDevice
    void aLocalMatrixSwapsItsRows(Device device) {
        assertSameEffect(device, 40, () -> new int[40], out -> i -> {
            int[][] tile = new int[3][2];
            for (int k = 0; k < 6; k++) {
                tile[k / 2][k % 2] = i * k;
            }
            for (int k = 0; k < i % 5; k++) {
                int[] first = tile[0];
                tile[0] = tile[(i + k) % 3];
                tile[(i + k) % 3] = first;
                first[k & 1]++;
            }
            for (int[] row : tile) {
                out[i] = 31 * out[i] + row[0] - 3 * row[1];
            }
        });
    }

    @OnEveryDevice
    void theJdkCopiesAndFillsArrays(Device device) {
        float[][] matrix = numbered(70, 4);
        float[] flat = {1, 2, 3};
        assertSameEffect(device, 70, () -> new float[70][6], out -> i -> {
            float[] copy = Arrays.copyOf(matrix[i].clone(), 6);
            System.arraycopy(copy, 0, copy, i % 3, 4);
            Arrays.fill(copy, 0, i & 1, Arrays.copyOfRange(flat, 1, 3)[i >> 1 & 1]);
            System.arraycopy(copy, 0, out[i], 0, 6);
        });
    }
}

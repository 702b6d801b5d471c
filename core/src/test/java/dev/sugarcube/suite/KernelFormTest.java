package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Kernel2D;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.Arrays;

/** Everything that Java lets stand for a kernel interface is a kernel. */
@SuppressWarnings("serial") // Kernels are Serializable only so that their code can be found.
class KernelFormTest {
    private static final int[] SHARED = new int[3];

    private final int[] out = new int[3];

    private static final class Squares implements Kernel1D {
        private final int[] target;

        Squares(int[] target) {
            this.target = target;
        }

        @Override
        public void run(int index) {
            target[index] = index * index + 1;
        }
    }

    private abstract static class Table implements Kernel2D {
        final int[] cells = new int[6];

        abstract int cell(int column, int row);

        @Override
        public void run(int column, int row) {
            cells[3 * row + column] = cell(column, row);
        }
    }

    @OnEveryDevice
    void aPlainClass(Device device) {
        device.forEach(3, new Squares(out));

        assertThat(out).containsExactly(1, 2, 5);
    }

    @OnEveryDevice
    void anAnonymousClassThatInheritsRun(Device device) {
        int scale = out.length;
        var table = new Table() {
            @Override
            int cell(int column, int row) {
                return scale * column + 100 * row;
            }
        };

        device.forEach(3, 2, table);

        assertThat(table.cells).containsExactly(0, 3, 6, 100, 103, 106);
    }

    @OnEveryDevice
    void aReferenceToAStaticMethod(Device device) {
        Arrays.fill(SHARED, 0);

        device.forEach(3, KernelFormTest::storeShared);

        assertThat(SHARED).containsExactly(5, 6, 7);
    }

    private static void storeShared(int index) {
        SHARED[index] = index + 5;
    }

    @OnEveryDevice
    @SuppressWarnings("UnnecessaryMethodReference")
    void aReferenceToAMethodOfAnotherObject(Device device) {
        Kernel1D squares = new Squares(out);

        device.forEach(3, squares::run);

        assertThat(out).containsExactly(1, 2, 5);
    }

    @OnEveryDevice
    void aReferenceThatWidensItsArgumentAndDropsItsResult(Device device) {
        device.forEach(3, this::storeAndReturn);

        assertThat(out).containsExactly(0, 2, 4);
    }

    private long storeAndReturn(long index) {
        out[(int) index] = (int) (index << 40 >> 39);
        return index;
    }
}

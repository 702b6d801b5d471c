package dev.sugarcube.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Layout;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LayoutTest {
    @Test
    void theDefaultIsDenseAndRowMajor() {
        Layout layout = Layout.of(2, 3, 4);

        assertThat(layout).hasToString("shape [2, 3, 4], strides [12, 4, 1], offset 0");
        assertThat(List.of(layout.rank(), layout.size(1), layout.stride(1))).containsExactly(3, 3, 4);
        assertThat(layout.elementCount()).isEqualTo(layout.requiredLength()).isEqualTo(24);
        assertThat(layout.indexOf(1, 2, 3)).isEqualTo(23);
    }

    @Test
    void noAxesIsOneElementAndAnEmptyAxisIsNone() {
        assertThat(Layout.of().withPaddedRows(8).requiredLength()).isOne();
        assertThat(Layout.of().withOffset(5).indexOf()).isEqualTo(5);
        assertThat(Layout.of(3, 0, 2).elementCount()).isZero();
        assertThat(Layout.of(1 << 30, 1 << 30, 0).requiredLength()).isZero();
    }

    @Test
    void paddingFollowsEveryRowButTheLast() {
        Layout layout = Layout.of(2, 3, 5).withOffset(7).withPaddedRows(4);

        assertThat(layout).hasToString("shape [2, 3, 5], strides [24, 8, 1], offset 7");
        assertThat(layout.requiredLength()).isEqualTo(7 + 5 * 8 + 5);
        assertThat(Layout.of(2, 8).withPaddedRows(4)).isEqualTo(Layout.of(2, 8)).hasSameHashCodeAs(Layout.of(2, 8));
    }

    @Test
    void stridesMayTransposeAndRepeat() {
        assertThat(Layout.of(2, 3).withStrides(1, 2).indexOf(1, 2)).isEqualTo(5);
        assertThat(Layout.of(100, 3).withStrides(0, 1).requiredLength()).isEqualTo(3);
    }

    @Test
    void negativeStridesRunBackFromTheOffset() {
        Layout flipped = Layout.of(2, 3).flip(0);

        assertThat(flipped).isEqualTo(Layout.of(2, 3).withStrides(-3, 1).withOffset(3));
        assertThat(List.of(flipped.leastIndex(), flipped.requiredLength())).containsExactly(0, 6);
        assertThat(flipped.flip(0)).isEqualTo(Layout.of(2, 3));
        assertThat(Layout.pack(Layout.of(1), flipped).getLast().leastIndex()).isEqualTo(256);
        assertThat(Layout.of(3, 1).broadcastTo(2, 3, 4)).hasToString("shape [2, 3, 4], strides [0, 1, 0], offset 0");
        assertThat(Layout.of(6, 4).reshape(1, -1, 1, 3)).isEqualTo(Layout.of(1, 8, 1, 3));
        assertThat(Layout.of(0, 4).reshape(2, -1)).isEqualTo(Layout.of(2, 0));
    }

    private static int[] indices(Layout layout) {
        IntStream indices = IntStream.of(layout.offset());
        for (int axis = 0; axis < layout.rank(); axis++) {
            int size = layout.size(axis);
            int stride = layout.stride(axis);
            indices = indices.flatMap(start -> IntStream.range(0, size).map(i -> start + i * stride));
        }
        return indices.toArray();
    }

    private static int[] shapeOf24(SplittableRandom random) {
        int[] shape = new int[random.nextInt(1, 5)];
        Arrays.fill(shape, 1);
        IntStream.of(2, 2, 2, 3).forEach(factor -> shape[random.nextInt(shape.length)] *= factor);
        return shape;
    }

    @Test
    void aReshapeSucceedsExactlyWhereStridesExist() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 3000; trial++) {
            Layout dense = Layout.of(shapeOf24(random)).withPaddedRows(random.nextInt(1, 3));
            int rank = dense.rank();
            Layout turned = dense.transposed(random.nextInt(rank), random.nextInt(rank));
            Layout old = random.nextBoolean() ? turned : turned.flip(random.nextInt(rank));
            int[] shape = shapeOf24(random);
            int[] wanted = indices(old);
            int[] strides = new int[shape.length];
            Arrays.setAll(strides, axis -> wanted[Layout.of(shape).stride(axis) % wanted.length] - wanted[0]);

            if (Arrays.equals(
                    wanted, indices(Layout.of(shape).withStrides(strides).withOffset(wanted[0])))) {
                assertThat(indices(old.reshape(shape))).isEqualTo(wanted);
            } else {
                assertBad(() -> old.reshape(shape), "No strides");
            }
        }
    }

    @Test
    void packedLayoutsStartAtAlignedOffsets() {
        List<Layout> packed = Layout.pack(Layout.of(), Layout.of(16, 16).withOffset(3), Layout.of(0), Layout.of(257));

        assertThat(packed).map(Layout::offset).containsExactly(0, 256, 512, 512);
        assertThat(packed.getLast().requiredLength()).isEqualTo(769);
    }

    @Test
    void theCallersArraysAreCopied() {
        int[] numbers = {2, 3};
        Layout layout = Layout.of(numbers).withStrides(numbers);

        numbers[0] = 9;

        assertThat(layout).isEqualTo(Layout.of(2, 3).withStrides(2, 3)).isNotEqualTo(Layout.of(2, 3));
    }

    @Test
    void badNumbersAreRefusedByName() {
        Layout grid = Layout.of(3, 3);
        assertBad(() -> Layout.of(2, -1), "shape cannot be negative: [2, -1]");
        assertBad(() -> grid.reshape(-3, -3), "shape cannot be negative: [-3, -3]");
        assertBad(() -> grid.reshape(2, -1), "[2, -1] cannot have 9 elements");
        assertBad(() -> grid.reshape(-1, -1), "[-1, -1] cannot have 9 elements");
        assertBad(() -> grid.transposed(0, 1).reshape(9), "No strides give the elements the shape [9]");
        assertBad(() -> grid.broadcastTo(3, -1), "shape cannot be negative: [3, -1]");
        assertBad(() -> grid.broadcastTo(3), "fewer");
        assertBad(() -> grid.broadcastTo(2, 3, 4), "Axis 1 has size 3, which cannot stretch to the 4");
        assertBad(() -> grid.broadcastTo(1 << 30, 3, 3), "goes past");
        assertBad(() -> grid.withStrides(1), "rank 2 takes as many strides");
        assertBad(() -> grid.indexOf(1), "rank 2 takes as many coordinates");
        assertBad(() -> grid.withOffset(-1), "offset cannot be negative");
        assertBad(() -> grid.withPaddedRows(0), "not 0");
        assertThatThrownBy(() -> grid.indexOf(0, 3)).isInstanceOf(IndexOutOfBoundsException.class);
    }

    @Test
    void nothingWrapsAround() {
        assertThat(Layout.of(Integer.MAX_VALUE).requiredLength()).isEqualTo(Integer.MAX_VALUE);
        assertBad(() -> Layout.of(65_536, 65_536), "goes past");
        assertBad(() -> Layout.of(3, 3).withStrides(Integer.MAX_VALUE, 1), "goes past");
        assertBad(() -> Layout.of(2, 3).withPaddedRows(Integer.MAX_VALUE), "goes past");
        assertBad(() -> Layout.of().withOffset(Integer.MAX_VALUE), "goes past");
        assertBad(() -> Layout.pack(Layout.of(Integer.MAX_VALUE), Layout.of(0)), "goes past");
    }

    private static void assertBad(Runnable call, String message) {
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(message);
    }
}

package dev.sugarcube.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Layout;
import java.util.List;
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
        assertBad(() -> grid.withStrides(-3, 1), "strides cannot be negative");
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

package dev.sugarcube.driver.wgpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ByteCopiesTest {
    private static final int SIZE = 256;
    private static final int[] LENGTHS = {1, 2, 3, 4, 5, 7, 8, 13};

    @AutoClose
    private final Rig rig = new Rig();

    private final Random random = new Random(1);
    private final Span page = rig.allocate(Storage.Kind.DEVICE, SIZE);

    private interface Range {
        void check(int offset, int length);
    }

    /** Every alignment, at both ends of a storage. */
    private static void forEachRange(Range range) {
        for (int length : LENGTHS) {
            for (int skip = 0; skip < 4; skip++) {
                range.check(skip, length);
                range.check(SIZE - length - skip, length);
            }
        }
    }

    private byte[] fill(Span span) {
        byte[] bytes = new byte[(int) span.bytes()];
        random.nextBytes(bytes);
        rig.write(span, bytes);
        return bytes;
    }

    @Test
    void anUploadLeavesItsNeighboursAlone() {
        byte[] expected = fill(page);

        forEachRange((offset, length) -> {
            System.arraycopy(fill(page.slice(offset, length)), 0, expected, offset, length);
            assertThat(rig.read(page)).as("%d bytes at %d", length, offset).isEqualTo(expected);
        });
    }

    @Test
    void aDownloadTakesAnyRange() {
        byte[] contents = fill(page);

        forEachRange((offset, length) -> assertThat(rig.read(page.slice(offset, length)))
                .as("%d bytes at %d", length, offset)
                .isEqualTo(Arrays.copyOfRange(contents, offset, offset + length)));
    }

    @Test
    void aFillLeavesItsNeighboursAlone() {
        for (byte value : new byte[] {0, -7}) {
            byte[] expected = fill(page);
            Arrays.fill(expected, 4, 16, value);

            rig.run(new Fill(page.slice(4, 12), Byte.toUnsignedInt(value) * 0x01010101));

            assertThat(rig.read(page)).isEqualTo(expected);
        }
    }

    @Test
    void aCopyBetweenStoragesLeavesItsNeighboursAlone() {
        Span other = rig.allocate(Storage.Kind.DEVICE, SIZE);
        byte[] source = fill(other);

        forEachRange((offset, length) -> {
            for (int from : new int[] {0, 1, 2, 3, SIZE - length}) {
                byte[] expected = fill(page);
                System.arraycopy(source, from, expected, offset, length);

                rig.run(new Copy(other.slice(from, length), page.slice(offset, length)));

                assertThat(rig.read(page))
                        .as("%d bytes from %d to %d", length, from, offset)
                        .isEqualTo(expected);
            }
        });
    }

    @Test
    void aCopyWithinAStorageMayShareAWordWithItsSource() {
        forEachRange((offset, length) -> {
            int from = offset < SIZE / 2 ? offset + length : offset - length;
            byte[] expected = fill(page);
            System.arraycopy(expected, from, expected, offset, length);

            rig.run(new Copy(page.slice(from, length), page.slice(offset, length)));

            assertThat(rig.read(page))
                    .as("%d bytes from %d to %d", length, from, offset)
                    .isEqualTo(expected);
        });
    }

    @Test
    void oneSubmissionMayOutgrowTheScratchBuffer() {
        Span large = rig.allocate(Storage.Kind.DEVICE, 1 << 20);
        byte[] contents = fill(large);
        Span few = rig.allocate(Storage.Kind.DOWNLOAD, 5);
        Span many = rig.allocate(Storage.Kind.DOWNLOAD, 900_001);

        rig.run(new Copy(large.slice(1, few.bytes()), few), new Copy(large.slice(3, many.bytes()), many));

        assertThat(few.host().toArray(ValueLayout.JAVA_BYTE)).isEqualTo(Arrays.copyOfRange(contents, 1, 6));
        assertThat(many.host().toArray(ValueLayout.JAVA_BYTE)).isEqualTo(Arrays.copyOfRange(contents, 3, 900_004));
    }

    @Test
    void aCopyMayNeedMoreGroupsThanOneAxisHas() {
        int length = 65 << 20;
        Span from = rig.allocate(Storage.Kind.DEVICE, length);
        Span to = rig.allocate(Storage.Kind.DEVICE, length + 4);
        byte[] end = fill(from.slice(length - 4096, 4096));

        rig.run(new Copy(from, to.slice(1, length)));

        assertThat(rig.read(to.slice(length - 4095, 4099))).isEqualTo(Arrays.copyOf(end, 4099));
    }
}

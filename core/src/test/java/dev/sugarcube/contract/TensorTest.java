package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Settings;
import dev.sugarcube.Tensor;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.driver.Command;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@NeverHangs
class TensorTest {
    private static final Layout MANY_ROWS = Layout.of(5, 8, 3).withPaddedRows(5).withOffset(1);
    private static final Layout FEW_ROWS = Layout.of(2, 1, 3).withStrides(7, 0, 1);

    @OnEveryDevice
    void paddedRowsOfEveryElementTransferAndThePaddingIsLeftAlone(Device device) {
        transferEveryElement(device, MANY_ROWS);
        transferEveryElement(device, FEW_ROWS);
    }

    @Test
    void paddedRowsNeedNoFeatureAndAreNoDryRun() {
        try (FakeDevice bare = new FakeAdapter().without(Feature.values()).start();
                FakeDevice dry = new FakeAdapter().start(Settings.of().with("dryRun", true))) {
            transferEveryElement(bare.device(), MANY_ROWS);
            transferEveryElement(dry.device(), MANY_ROWS);
            transfer(dry.device()::bytes, 1, Layout.of(2500, 1).withPaddedRows(2));
            bare.assertNothingIsHeld();
        }
    }

    @OnEveryDevice
    void scalarsEmptyTensorsAndColumnsTransfer(Device device) {
        transfer(device::ints, 4, Layout.of().withOffset(2));
        transfer(device::ints, 4, Layout.of(3, 0).withStrides(1, 9));
        transfer(device::ints, 4, Layout.of(2, 3, 4));
        transfer(device::ints, 4, Layout.of(40, 1).withStrides(3, 99));
    }

    private static void transferEveryElement(Device device, Layout layout) {
        transfer(device::bytes, 1, layout);
        transfer(device::shorts, 2, layout);
        transfer(device::ints, 4, layout);
        transfer(device::floats, 4, layout);
        transfer(device::longs, 8, layout);
        transfer(device::doubles, 8, layout);
    }

    private static void transfer(IntFunction<DeviceArray> allocate, int size, Layout layout) {
        SplittableRandom random = new SplittableRandom(1);
        byte[] expected = new byte[(layout.requiredLength() + 2) * size];
        byte[] elements = new byte[layout.elementCount() * size];
        random.nextBytes(expected);
        random.nextBytes(elements);
        try (DeviceArray array = allocate.apply(layout.requiredLength() + 2)) {
            array.copyFrom(MemorySegment.ofArray(expected));
            Tensor<DeviceArray> tensor = Tensor.of(array, layout);

            tensor.copyFrom(MemorySegment.ofArray(elements));

            for (int i = 0; i < layout.elementCount(); i++) {
                System.arraycopy(elements, i * size, expected, layout.indexOf(positionOf(i, layout)) * size, size);
            }
            byte[] whole = new byte[expected.length];
            byte[] back = new byte[elements.length];
            array.copyTo(MemorySegment.ofArray(whole));
            tensor.copyTo(MemorySegment.ofArray(back));
            assertThat(whole).as("%s", tensor).isEqualTo(expected);
            assertThat(back).as("%s", tensor).isEqualTo(elements);
        }
    }

    private static int[] positionOf(int element, Layout layout) {
        int[] position = new int[layout.rank()];
        for (int axis = layout.rank() - 1, rest = element; axis >= 0; rest /= layout.size(axis--)) {
            position[axis] = rest % layout.size(axis);
        }
        return position;
    }

    @Test
    void aMillionShortRowsTakeAHandfulOfCommands() {
        Layout layout = Layout.of(1_000_000, 3).withPaddedRows(4);
        byte[] elements = new byte[layout.elementCount()];
        new SplittableRandom(1).nextBytes(elements);
        byte[] back = new byte[elements.length];
        try (FakeDevice fake = new FakeAdapter().maxStorageBytes(4 << 20).start()) {
            Tensor<ByteArray> tensor = Tensor.of(fake.device().bytes(layout.requiredLength()), layout);

            tensor.copyFrom(MemorySegment.ofArray(elements));
            tensor.copyTo(MemorySegment.ofArray(back));

            assertThat(Arrays.mismatch(back, elements)).isEqualTo(-1);
            assertThat(tensor.array().get(3)).isZero();
            assertThat(fake.queue().commands(Command.class)).hasSizeLessThan(30);
        }
    }

    @OnEveryDevice
    void packedTensorsShareAnArrayWithoutMeeting(Device device) {
        List<Layout> layouts = Layout.pack(Layout.of(2, 2).withPaddedRows(4), Layout.of(3));
        try (IntArray array = device.ints(layouts.getLast().requiredLength())) {
            Tensor.of(array, layouts.get(1)).copyFrom(MemorySegment.ofArray(new int[] {5, 6, 7}));
            Tensor.of(array, layouts.get(0)).copyFrom(MemorySegment.ofArray(new int[] {1, 2, 3, 4}));

            assertThat(array.slice(0, 7).toArray()).containsExactly(1, 2, 0, 0, 3, 4, 0);
            assertThat(array.slice(255, 4).toArray()).containsExactly(0, 5, 6, 7);
        }
    }

    @OnEveryDevice
    void overwritingASpoiltTensorMakesItReadableButNotItsPadding(Device device) {
        int[] elements = IntStream.range(0, MANY_ROWS.elementCount()).toArray();
        int[] back = new int[elements.length];
        try (IntArray array = device.ints(MANY_ROWS.requiredLength())) {
            Tensor<IntArray> tensor = Tensor.of(array, MANY_ROWS);
            Kernels.spoil(device, array, 1);
            assertFault(() -> tensor.copyTo(MemorySegment.ofArray(back)), Kernels.FAILURE);

            tensor.copyFrom(MemorySegment.ofArray(elements));
            tensor.copyTo(MemorySegment.ofArray(back));

            assertThat(back).isEqualTo(elements);
            assertFault(() -> array.get(4), Kernels.FAILURE);
        }
    }

    @OnEveryDevice
    void otherStridesAndWrongSizesAreRefusedByName(Device device) {
        List<Layout> refused = List.of(
                Layout.of(2, 4).withStrides(1, 2),
                Layout.of(2, 4).withStrides(3, 1),
                Layout.of(2, 4).withStrides(0, 1),
                Layout.of(8).withStrides(2),
                Layout.of(2, 2, 2).withStrides(5, 2, 1));
        MemorySegment host = MemorySegment.ofArray(new int[8]);
        try (IntArray array = device.ints(16)) {
            for (Layout layout : refused) {
                Tensor<IntArray> tensor = Tensor.of(array, layout);
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> tensor.copyFrom(host))
                        .withMessageContainingAll(layout.toString(), "strides must be row-major");
                assertThatIllegalArgumentException().isThrownBy(() -> tensor.copyTo(host));
            }
            assertThatIllegalArgumentException()
                    .isThrownBy(() ->
                            Tensor.of(array, Layout.of(2, 3).withPaddedRows(4)).copyFrom(host))
                    .withMessageContainingAll("24 bytes", "32 bytes");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Tensor.of(array, Layout.of(17)))
                    .withMessageContaining("17 elements, not 16");
        }
    }
}

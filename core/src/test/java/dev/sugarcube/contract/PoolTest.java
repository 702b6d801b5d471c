package dev.sugarcube.contract;

import static dev.sugarcube.testing.Waits.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.MemoryUsage;
import dev.sugarcube.NativeBuffer;
import dev.sugarcube.PersistentScope;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@NeverHangs
class PoolTest {
    private static final long KIB = 1 << 10;
    private static final long MIB = 1 << 20;

    private static FakeDevice exclusive() {
        return new FakeAdapter().roomy().start(Settings.of().with("poolLayout", "exclusive"));
    }

    private static long offsetOf(DeviceArray array) {
        try (NativeBuffer buffer = array.nativeBuffer()) {
            return buffer.offset();
        }
    }

    @Test
    void freedNeighboursMergeAndAreReusedWithoutTheDriver() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            List<ByteArray> arrays = Stream.generate(() -> fake.device().uninitializedBytes(KIB))
                    .limit(5)
                    .toList();
            long start = offsetOf(arrays.get(1));
            List.of(1, 3, 2).forEach(i -> arrays.get(i).close());

            assertThat(offsetOf(fake.device().uninitializedBytes(3 * KIB))).isEqualTo(start);
            assertThat(fake.calls().count(Call.ALLOCATE)).isOne();
            arrays.forEach(ByteArray::close);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliced", "exclusive"})
    void aWarmPoolMakesNoDriverCall(String layout) {
        try (FakeDevice fake = new FakeAdapter().roomy().start(Settings.of().with("poolLayout", layout))) {
            Runnable round = () -> LongStream.of(1, 64 * KIB, 5 * MIB, MIB, 300 * MIB)
                    .forEach(bytes -> fake.device().bytes(bytes).close());
            round.run();
            int allocations = fake.calls().count(Call.ALLOCATE);

            IntStream.range(0, 3000).forEach(_ -> round.run());

            assertThat(fake.calls().count(Call.ALLOCATE)).isEqualTo(allocations);
            assertThat(fake.calls().count(Call.SUBMIT)).isZero();
        }
    }

    @Test
    void stagingHasPoolsOfItsOwn() {
        try (FakeDevice fake = new FakeAdapter().start();
                IntArray array = fake.device().ints(new int[] {1})) {
            assertThat(array.toArray()).containsExactly(1);

            assertThat(List.of(Storage.Kind.DEVICE, Storage.Kind.UPLOAD, Storage.Kind.DOWNLOAD))
                    .map(fake::liveStorages)
                    .containsOnly(1);
            assertThat(fake.device().memory().reservedBytes()).isEqualTo(MIB);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1, 8192",
        "65536, 8192",
        "65537, 2048",
        "2097152, 2048",
        "2097153, 4096",
        "5242880, 6144",
        "268435456, 263168",
        "268436480, 262145"
    })
    void aRequestsSizeDecidesItsPage(long bytes, long pageKib) {
        try (FakeDevice fake = new FakeAdapter().roomy().start();
                ByteArray _ = fake.device().bytes(bytes)) {
            assertThat(fake.pageSizes()).containsExactly(pageKib * KIB);
        }
    }

    @Test
    void growthOutdatesSmallerPagesWhichTakeNothingNewAndGoOnceEmpty() {
        try (FakeDevice fake = new FakeAdapter().roomy().start()) {
            Device device = fake.device();
            ByteArray old = device.bytes(100 * KIB);
            ByteArray grown = device.bytes(3 * MIB);
            ByteArray fitsTheOldPage = device.bytes(1500 * KIB);
            assertThat(fake.pageSizes()).containsExactly(2 * MIB, 4 * MIB, 4 * MIB);

            List.of(old, grown, fitsTheOldPage).forEach(ByteArray::close);

            assertThat(fake.pageSizes()).containsExactly(4 * MIB, 4 * MIB);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whenPageSizesRunOutArraysMoveOrTheArenaStopsGrowing(boolean pinned) {
        try (FakeDevice fake = new FakeAdapter().roomy().start()) {
            Device device = fake.device();
            List<IntArray> anchors = new ArrayList<>();
            List<NativeBuffer> pins = new ArrayList<>();
            for (int step = 0; step < 70; step++) {
                try (ByteArray _ = device.uninitializedBytes((3 + 2 * step) * MIB)) {
                    anchors.add(device.ints(20_000));
                    anchors.getLast().set(7, step);
                    if (pinned) {
                        pins.add(anchors.getLast().nativeBuffer());
                    }
                }
                // The arena's sizes are even numbers of MiB here, and those of pages of their own are odd.
                assertThat(fake.pageSizes().stream()
                                .filter(size -> size % (2 * MIB) == 0)
                                .distinct())
                        .hasSizeLessThanOrEqualTo(64);
            }

            assertThat(fake.pageSizes().contains(4 * MIB))
                    .as("the first page is left")
                    .isEqualTo(pinned);
            assertThat(anchors)
                    .map(anchor -> anchor.get(7))
                    .isEqualTo(IntStream.range(0, 70).boxed().toList());
            pins.forEach(NativeBuffer::close);
        }
    }

    @Test
    void theExclusiveLayoutHas24SizeClassesFrom32KiB() {
        try (FakeDevice fake = exclusive()) {
            Set<Long> classes = new TreeSet<>();
            for (long bytes = 1; bytes <= 256 * MIB; ) {
                try (ByteArray _ = fake.device().bytes(bytes)) {
                    long padded = fake.device().memory().paddedBytes();
                    classes.add(padded);
                    bytes = padded + 1;
                }
            }

            assertThat(classes).hasSize(24).startsWith(32 * KIB).endsWith(256 * MIB);
        }
    }

    @Test
    void aSubmissionFreesPagesThatHaveBeenIdleFor5000Allocations() {
        try (FakeDevice fake = exclusive();
                IntArray used = fake.device().ints(4)) {
            Device device = fake.device();
            device.bytes(MIB).close();
            for (int allocations : new int[] {4900, 200}) {
                assertThat(fake.pageSizes().getLast()).isGreaterThanOrEqualTo(MIB);
                IntStream.range(0, allocations).forEach(_ -> device.bytes(1).close());
                Kernels.increment(device, used);
                device.sync();
            }

            assertThat(fake.pageSizes()).containsOnly(32 * KIB);
        }
    }

    @Test
    void theReportCountsArraysUntilTheirQueuedWorkIsDone() {
        try (FakeDevice fake = new FakeAdapter().start();
                ByteArray kept = fake.device().bytes(300)) {
            Device device = fake.device();
            fake.occupy();
            try (IntArray closed = device.ints(10);
                    ByteArray _ = kept.slice(0, 1)) {
                Kernels.increment(device, closed);
            }

            assertThat(figures(device))
                    .as("with the array that occupies the device")
                    .containsExactly(3L, 344L, 1024L, MIB);
            fake.queue().release();
            device.sync();
            assertThat(figures(device)).containsExactly(1L, 300L, 512L, MIB);
        }
    }

    private static List<Long> figures(Device device) {
        MemoryUsage usage = device.memory();
        return List.of(usage.arrays(), usage.usedBytes(), usage.paddedBytes(), usage.reservedBytes());
    }

    @OnEveryDevice
    void aCleanupFinishesTheQueuedWorkAndFreesAllThatIsEmpty(Device shared) {
        try (Device device = Sugarcube.open(shared.info().id())) {
            for (int length : new int[] {1, 100_000, 1_000_000}) {
                try (IntArray array = device.ints(new int[length])) {
                    Kernels.increment(device, array);
                }
            }

            device.cleanup();

            assertThat(figures(device)).containsOnly(0L);
            assertThat(device.ints(new int[] {4}).toArray()).containsExactly(4);
        }
    }

    @Test
    void persistentScopesNestAndGiveLaterArraysPagesOfTheirExactSize() {
        try (FakeDevice fake = new FakeAdapter().roomy().start()) {
            Device device = fake.device();
            List<ByteArray> arrays = new ArrayList<>(List.of(device.bytes(KIB)));
            try (PersistentScope _ = device.persistentScope()) {
                PersistentScope inner = device.persistentScope();
                arrays.add(device.bytes(2 * KIB));
                inner.close();
                inner.close();
                arrays.add(device.bytes(3 * MIB));
                inBackground(() -> arrays.add(device.bytes(4 * KIB))).join();
            }
            arrays.add(device.bytes(5 * KIB));
            assertThat(fake.pageSizes()).containsExactly(2 * KIB, 3 * MIB, 8 * MIB);

            arrays.forEach(ByteArray::close);
            IntStream.range(0, 6000).forEach(_ -> device.bytes(1).close());
            device.ints(new int[1]).close();
            device.sync();
            assertThat(fake.pageSizes()).as("kept until a cleanup").contains(2 * KIB, 3 * MIB);
            fake.assertNothingIsHeld();
        }
    }
}

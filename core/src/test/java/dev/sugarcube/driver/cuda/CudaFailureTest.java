package dev.sugarcube.driver.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceLostException;
import dev.sugarcube.IntArray;
import dev.sugarcube.LongArray;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.config.Config;
import dev.sugarcube.testing.ChildJvm;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.ProcessResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is missing, refused or lost gives a clear error and leaks nothing. */
@NeverHangs
class CudaFailureTest {
    private static final int[] VALUES = IntStream.range(0, Rig.GROUP).toArray();

    @Test
    void aMissingLibraryIsNamed(@TempDir Path folder) {
        assertUnusable(folder.resolve("libcuda.so.1").toString(), "libcuda.so.1 cannot be loaded");
    }

    @Test
    void aMachineThatWillNotDoSaysWhy() {
        try (MockCuda mock = new MockCuda()) {
            assertUnusable(mock.set("architecture", 61).file(), "Mock GPU is sm_61, and the cuda driver needs sm_70");
            assertUnusable(mock.set("version", 11_080).file(), "is for CUDA 11.8, and 12.0 is the oldest");
            assertUnusable(mock.set("devices", 0).file(), "finds no GPU");
            mock.fail(Api.INIT, 0, Status.STUB_LIBRARY.value);
            assertUnusable(mock.file(), "stub");
            mock.fail(Api.INIT, 0, Status.SYSTEM_DRIVER_MISMATCH.value);
            assertUnusable(mock.file(), "different versions");
            mock.fail(Api.INIT, 0, Status.UNKNOWN.value);
            assertUnusable(mock.file(), "cuInit returned CUDA_ERROR_PLANNED (the planned failure)");
        }
    }

    private static void assertUnusable(String library, String reason) {
        assertThatThrownBy(() -> new CudaDriver(library).adapters(Config.load(Map.of())))
                .isExactlyInstanceOf(SugarcubeException.class)
                .hasMessageContainingAll(reason, "\nFix: ");
    }

    @ParameterizedTest
    @EnumSource(names = {"DEVICE_PRIMARY_CTX_RETAIN", "STREAM_CREATE"})
    void aDeviceThatCannotBeOpenedSaysWhy(Api function) {
        try (MockCuda mock = new MockCuda()) {
            mock.fail(function, 0, Status.OUT_OF_MEMORY.value);
            assertThatThrownBy(mock::open).hasMessageContainingAll("Cannot use Mock GPU", "out of memory", "\nFix: ");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LINK_CREATE", "LINK_ADD_DATA", "LINK_COMPLETE", "MODULE_LOAD_DATA", "MODULE_GET_FUNCTION"})
    void aKernelThatIsRefusedIsThrownAtTheCallAndTriedAgain(Api function) {
        try (MockCuda mock = new MockCuda();
                Device device = mock.open(Settings.of().with("cache", false))) {
            IntArray from = device.ints(VALUES);
            IntArray to = device.ints(Rig.GROUP);
            mock.fail(function, 0, MockCuda.INVALID_PTX);
            assertThatThrownBy(() -> Rig.mix(device, from, to))
                    .hasMessageContainingAll(
                            function.symbol, function == Api.LINK_ADD_DATA ? "the compiler's log" : "Fix:");

            Rig.mix(device, from, to);
            assertThat(to.toArray()).isEqualTo(VALUES);
        }
    }

    @Test
    void machineCodeHasLinesComesFromDiskAndIsRebuiltIfTheDriverRefusesIt(@TempDir Path folder) {
        try (MockCuda mock = new MockCuda()) {
            LongSupplier assemblies = () -> {
                try (Device device =
                        mock.open(Settings.of().with("cache", true).with("cacheDirectory", folder.toString()))) {
                    IntArray to = device.ints(Rig.GROUP);
                    Rig.mix(device, device.ints(VALUES), to);
                    assertThat(to.toArray()).isEqualTo(VALUES);
                }
                return mock.calls(Api.LINK_COMPLETE);
            };

            assertThat(assemblies.getAsLong()).isOne();
            assertThat(List.of(mock.get("lines"), mock.get("line information"))).containsOnly(1L);
            assertThat(assemblies.getAsLong()).isOne();
            mock.fail(Api.MODULE_LOAD_DATA, 0, MockCuda.INVALID_PTX);
            assertThat(assemblies.getAsLong()).isEqualTo(2);
            mock.set("version", 13_000);
            assertThat(assemblies.getAsLong()).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LAUNCH_KERNEL", "EVENT_RECORD", "MEMCPY_ASYNC"})
    void aSubmissionThatFailsHalfwayLeavesTheDeviceUsable(Api function) {
        try (MockCuda mock = new MockCuda();
                Device device = mock.open()) {
            IntArray from = device.ints(VALUES);
            IntArray to = device.ints(VALUES);
            device.sync();
            mock.fail(function, 0, Status.INVALID_VALUE.value);
            Rig.mix(device, from, to);
            to.copyFrom(from);
            assertThatThrownBy(device::sync).hasMessageContaining(function.symbol);

            to.copyFrom(new int[Rig.GROUP]);
            Rig.mix(device, from, to);
            assertThat(to.toArray()).isEqualTo(VALUES);
        }
    }

    @Test
    void aGraphThatFindsNoMemoryIsTriedAgainAndFailsNoLoop() {
        try (MockCuda mock = new MockCuda();
                Device device = mock.open()) {
            IntArray from = device.ints(VALUES);
            IntArray to = device.ints(Rig.GROUP);
            mock.fail(Api.GRAPH_INSTANTIATE_WITH_FLAGS, 0, Status.OUT_OF_MEMORY.value);
            device.capture(() -> Rig.mix(device, from, to)).close();
            assertThat(mock.calls(Api.GRAPH_INSTANTIATE_WITH_FLAGS)).isEqualTo(2);

            mock.fail(Api.GRAPH_INSTANTIATE_WITH_FLAGS, 0, Status.OUT_OF_MEMORY.value);
            int[] expected = new int[Rig.GROUP];
            while (mock.calls(Api.GRAPH_LAUNCH) == 0) {
                Rig.mix(device, from, to);
                Rig.mix(VALUES, 0, expected, 0, Rig.GROUP);
            }
            assertThat(to.toArray()).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LAUNCH_KERNEL", "EVENT_QUERY", "MEM_ALLOC", "LINK_ADD_DATA"})
    void aStickyErrorLosesTheDevice(Api function) {
        try (MockCuda mock = new MockCuda()) {
            Device device = mock.open(Settings.of().with("cache", false));
            mock.fail(function, 0, Status.ILLEGAL_ADDRESS.value);

            assertThatThrownBy(() -> {
                        Rig.mix(device, device.ints(VALUES), device.ints(VALUES));
                        device.sync();
                    })
                    .isInstanceOf(DeviceLostException.class)
                    .hasMessageContaining("CUDA_ERROR_ILLEGAL_ADDRESS");
            assertThatThrownBy(() -> device.ints(1)).isInstanceOf(DeviceLostException.class);
            device.close();
        }
    }

    @Test
    void aGpuWithAWatchdogGetsALongLaunchInSlicesAndItsTimeoutAsksForANewProcess() {
        for (int watchdog = 0; watchdog < 2; watchdog++) {
            try (MockCuda mock = new MockCuda().set("watchdog", watchdog);
                    Device device = mock.open()) {
                IntArray in = device.ints(1 << 16);
                IntArray out = device.ints(1 << 16);
                Runnable launch = () -> {
                    device.forEach(out.length(), i -> {
                        for (int n = i; n > 0; n /= 3) {
                            out.set(i, in.get(i) + n);
                        }
                    });
                    device.sync();
                };
                launch.run();
                assertThat(mock.calls(Api.LAUNCH_KERNEL) > 1).isEqualTo(watchdog == 1);

                mock.fail(Api.EVENT_QUERY, 0, Status.LAUNCH_TIMEOUT.value);
                assertThatThrownBy(launch::run)
                        .isInstanceOf(DeviceLostException.class)
                        .hasMessageContaining("start a new process")
                        .hasMessageNotContaining("open it again");
            }
        }
    }

    @Test
    void aWildStoreOnARealGpuLosesTheDeviceAndTheProcessEndsCleanly() {
        Rig.assumeGpu();
        ProcessResult result = ChildJvm.of(StoreWildly.class).run();

        assertThat(result.output())
                .contains("was lost", "CUDA_ERROR_ILLEGAL_ADDRESS")
                .containsAnyOf("reopened 7", "restart it");
        assertThat(result.status()).isZero();
        System.out.println(result.output());
    }

    static final class StoreWildly {
        private StoreWildly() {}

        public static void main(String[] args) {
            try (Device device = Sugarcube.open("cuda")) {
                LongArray array = device.longs(1);
                device.unchecked().forEach(1, i -> array.set(Integer.MAX_VALUE - i, 1));
                device.sync();
            } catch (DeviceLostException e) {
                System.out.println(e.getMessage());
            }
            try (Device again = Sugarcube.open("cuda")) {
                System.out.println("reopened " + again.ints(new int[] {7}).get(0));
            } catch (SugarcubeException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}

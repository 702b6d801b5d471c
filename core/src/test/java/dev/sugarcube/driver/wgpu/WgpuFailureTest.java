package dev.sugarcube.driver.wgpu;

import static dev.sugarcube.driver.wgpu.Rig.launch;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.config.Config;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.driver.Struct;
import dev.sugarcube.driver.wgpu.ffi.Callback;
import dev.sugarcube.driver.wgpu.ffi.Code;
import dev.sugarcube.driver.wgpu.ffi.NativeFunction;
import dev.sugarcube.driver.wgpu.ffi.Structs;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import dev.sugarcube.driver.wgpu.ffi.WgpuLibrary;
import dev.sugarcube.testing.ChildJvm;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What would abort the process if it reached a submission is an exception, on own and adopted devices alike. */
class WgpuFailureTest {
    @AutoClose
    private final Rig owner = new Rig();

    private Rig rig(boolean adopted) {
        return adopted ? adopting(owner) : new Rig();
    }

    private static Rig adopting(Rig owner) {
        Map<String, Long> handles = owner.backend.handles();
        return new Rig(WgpuDriver.adopt(
                requireNonNull(handles.get("instance")),
                requireNonNull(handles.get("adapter")),
                requireNonNull(handles.get("device")),
                Config.load(Map.of())));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBadShaderIsRefusedByName(boolean adopted) {
        try (Rig rig = rig(adopted)) {
            byte[] code = "fn main( {".getBytes(StandardCharsets.UTF_8);

            assertThatThrownBy(() ->
                            rig.backend.load(code, new Signature("Blur.java:7\0", List.of(), List.of(), 1, false)))
                    .isExactlyInstanceOf(SugarcubeException.class)
                    .hasMessageContainingAll("cannot compile Blur.java:7", "expected", "Fix:");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSubmissionWithAnInvalidCommandRunsNoneAndLaterOnesWork(boolean adopted) {
        try (Rig rig = rig(adopted)) {
            Pipeline add = rig.kernel(BinaryOp.ADD);
            Span sum = rig.ints(1);

            for (Command invalid : List.of(new Fill(sum.slice(0, 1 << 20), 0), launch(add, sum, sum, 1, -1))) {
                assertThatThrownBy(() -> rig.run(launch(add, sum, sum, 5), invalid))
                        .isExactlyInstanceOf(SugarcubeException.class)
                        .hasMessageContaining("cannot encode the work");
            }
            rig.run(launch(add, sum, sum, 5));

            assertThat(rig.readInt(sum)).isEqualTo(5);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aVirtualThreadGetsItsOwnError(boolean adopted) {
        try (Rig rig = rig(adopted);
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Future<Span> tooLarge = threads.submit(() -> rig.allocate(Storage.Kind.DEVICE, 1L << 62));

            assertThatThrownBy(tooLarge::get)
                    .cause()
                    .isInstanceOf(SugarcubeException.class)
                    .hasMessageContaining("make a buffer");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whicheverCallMeetsALossFirstThrowsAndSoDoAllLaterOnes(boolean adopted) {
        for (int first = 0; first < 4; first++) {
            try (Rig original = new Rig();
                    Rig second = adopted ? adopting(original) : new Rig()) {
                Pipeline add = second.kernel(BinaryOp.ADD);
                Span sum = second.ints(1);
                Span staging = second.allocate(Storage.Kind.DOWNLOAD, 4);
                second.run(launch(add, sum, sum, 1));
                List<Runnable> calls = List.of(
                        () -> second.run(launch(add, sum, sum, 1)),
                        () -> second.ints(1),
                        () -> second.kernel(BinaryOp.OR),
                        staging::host);

                lose(second);

                assertThatThrownBy(calls.get(first)::run).isInstanceOf(DeviceLostException.class);
                calls.forEach(call -> assertThatThrownBy(call::run).isInstanceOf(DeviceLostException.class));
                assertThatThrownBy(() -> second.backend.await(99, Rig.PATIENCE))
                        .isInstanceOf(DeviceLostException.class);
            }
        }
    }

    private static void lose(Rig rig) {
        NativeFunction.at(WgpuLibrary.function("wgpuDeviceDestroy"), null, ValueLayout.JAVA_LONG)
                .call(requireNonNull(rig.backend.handles().get("device")));
    }

    static final class ExitsAfterALoss {
        public static void main(String[] args) {
            try (Rig original = new Rig();
                    Rig adopted = adopting(original)) {
                lose(adopted);
                assertThatThrownBy(() -> adopted.ints(1)).isInstanceOf(DeviceLostException.class);
            }
            System.exit(7);
        }
    }

    @Test
    void aJvmThatHasLeftADeviceBehindExitsWithItsOwnStatus() {
        var result = ChildJvm.of(ExitsAfterALoss.class).run();

        assertThat(result.status()).as(result.output()).isEqualTo(7);
    }

    @Test
    void anErrorOfTheApplicationsOwnCallBecomesAMessage() {
        try (Arena arena = Arena.ofConfined()) {
            long device = requireNonNull(owner.backend.handles().get("device"));
            long withoutUsage = Structs.BUFFER_DESCRIPTOR.allocate(arena).address();
            Wgpu.BUFFER_RELEASE.call(Wgpu.CREATE_BUFFER.call(device, withoutUsage));
        }

        assertThat(owner.backend.takeMessages()).singleElement().asString().contains("wgpuDeviceCreateBuffer");
    }

    @ParameterizedTest
    @CsvSource({"Device is lost, true", "Unexpected error variant (driver implementation is at fault), false"})
    void onlyADeviceThatItsDriverHasLostIsLeftBehind(String reason, boolean isLeft) {
        try (CallbackTrap trap = new CallbackTrap();
                Arena arena = Arena.ofConfined()) {
            Struct.Instance descriptor = Structs.DEVICE_DESCRIPTOR.allocate(arena);
            trap.install(descriptor);
            MemorySegment message = Structs.STRING_VIEW
                    .allocate(arena)
                    .set("data", arena.allocateFrom(reason).address())
                    .set("length", reason.length())
                    .memory();
            Callback.deviceTrouble(0, 1, message, descriptor.get("deviceLostCallbackInfo.userdata1"), 0);
            assertThatThrownBy(trap::requireNotLost).hasMessageContaining(reason);
            assertThat(trap.isUnsafeToWaitFor()).isEqualTo(isLeft);
        }
    }

    @Test
    void wgpusOutOfMemoryErrorIsADeviceMemoryException() {
        try (CallbackTrap trap = new CallbackTrap();
                Arena arena = Arena.ofConfined()) {
            Struct.Instance descriptor = Structs.DEVICE_DESCRIPTOR.allocate(arena);
            trap.install(descriptor);
            long listener = descriptor.get("uncapturedErrorCallbackInfo.userdata1");
            MemorySegment message = Structs.STRING_VIEW.allocate(arena).memory();
            Runnable failing =
                    () -> Callback.deviceTrouble(0, Code.ERROR_TYPE_OUT_OF_MEMORY.value, message, listener, 0);

            assertThatThrownBy(() -> trap.run("make a buffer", failing))
                    .isInstanceOf(DeviceMemoryException.class)
                    .hasMessage("wgpu has no memory left to make a buffer");
        }
    }
}

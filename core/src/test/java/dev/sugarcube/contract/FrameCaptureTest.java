package dev.sugarcube.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.ChildJvm;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Prerequisites;
import dev.sugarcube.testing.ProcessResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameCaptureTest {
    private static final int SUBMISSIONS = 3;

    static final class Program {
        private Program() {}

        public static void main(String[] args) {
            try (Device device = Sugarcube.open("wgpu");
                    IntArray array = device.uninitializedInts(4)) {
                for (int i = 1; i < SUBMISSIONS; i++) {
                    Kernels.set(device, array, i);
                    device.sync();
                }
                System.out.println("result " + array.get(3));
            }
        }
    }

    @OnEveryDevice
    void withoutADebuggerTheSettingDoesNothing(Device shared) {
        try (Device device = Sugarcube.open(shared.info().id(), Settings.of().with("frameCapture", true))) {
            assertThat(device.ints(new int[] {3}).toArray()).containsExactly(3);
        }
    }

    /** On wgpu, since RenderDoc hides buffer addresses from a device that cannot replay them, as lavapipe cannot. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void renderDocGetsAFrameForEachSubmission(boolean asked, @TempDir Path folder) throws IOException {
        String unpacked = System.getenv("TEST_RENDERDOC_FOLDER");
        assumeTrue(unpacked != null, "RenderDoc is missing. ./sugarcube test fetches it where there is apt-get.");
        Prerequisites.requireWgpuDevice();

        ProcessResult result = underRenderDoc(Path.of(unpacked), folder)
                .property("sugarcube.frameCapture", String.valueOf(asked))
                .run();

        assertThat(result.status()).as(result.output()).isZero();
        assertThat(result.output()).contains("result " + (SUBMISSIONS - 1));
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files.filter(file -> file.toString().endsWith(".rdc"))).hasSize(asked ? SUBMISSIONS : 0);
        }
    }

    /** Sets up what RenderDoc's launcher does: its library is preloaded, and is also a layer of Vulkan. */
    private static ChildJvm underRenderDoc(Path root, Path folder) throws IOException {
        Path library = root.resolve("usr/lib/librenderdoc.so");
        Path layers = Files.createDirectories(folder.resolve("vulkan/implicit_layer.d"));
        Files.writeString(
                layers.resolve("renderdoc.json"),
                Files.readString(root.resolve("usr/share/vulkan/implicit_layer.d/renderdoc_capture.json"))
                        .replace("/usr/lib/librenderdoc.so", library.toString()));
        String folders;
        try (Stream<Path> all = Files.walk(root)) {
            folders = all.filter(path -> path.toString().endsWith("-linux-gnu"))
                    .map(Path::toString)
                    .collect(Collectors.joining(":"));
        }
        return ChildJvm.of(Program.class)
                .property("sugarcube.strict", "false")
                .environment("LD_PRELOAD", library.toString())
                .environment(
                        "LD_LIBRARY_PATH",
                        Objects.toString(System.getenv("LD_LIBRARY_PATH"), "/nonexistent") + ":" + folders)
                .environment("XDG_DATA_HOME", folder.toString())
                .environment("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1")
                .environment("RENDERDOC_CAPFILE", folder.resolve("frame").toString());
    }
}

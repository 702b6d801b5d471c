package dev.sugarcube.driver.wgpu.ffi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.sugarcube.Device;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Struct;
import dev.sugarcube.driver.wgpu.WgpuInstance;
import dev.sugarcube.testing.CCompiler;
import dev.sugarcube.testing.ChildJvm;
import dev.sugarcube.testing.Prerequisites;
import dev.sugarcube.testing.ProcessResult;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WgpuLibraryTest {
    private static final String FILE_NAME = System.mapLibraryName("wgpu_native");
    private static final String FIX = "Fix: run \"micromamba install -c conda-forge wgpu-native=27.0.4.0\"";

    @TempDir
    Path folder;

    private Path build(String source) throws IOException {
        Path library = Files.createDirectories(folder.resolve("lib")).resolve(FILE_NAME);
        ProcessResult compiled = CCompiler.run(folder, source, "-shared", "-fPIC", "-o", library.toString());
        assertThat(compiled.status()).as(compiled.output()).isZero();
        return library;
    }

    private static void assertRefused(Path library, String... parts) {
        assertThatThrownBy(() -> Sugarcube.open("wgpu", Settings.of().with("wgpuLibrary", library.toString()))
                        .close())
                .isInstanceOf(SugarcubeException.class)
                .hasMessageContaining(library.toString())
                .hasMessageContainingAll(parts);
    }

    private static ChildJvm withoutSearchPaths() {
        return ChildJvm.of(Open.class)
                .environment("CONDA_PREFIX", "")
                .environment("SUGARCUBE_TEST_TOOLS", "")
                .environment("SUGARCUBE_WGPU_LIBRARY", "")
                .property("java.library.path", "");
    }

    @Test
    void anotherVersionIsRefusedByName() throws IOException {
        assertRefused(
                build("unsigned wgpuGetVersion(void) { return 0x19000201; }"),
                "is wgpu-native 25.0.2.1, not 27.0.4.0",
                FIX);
    }

    @Test
    void whatIsNotTheLibraryIsRefusedWithTheFix() throws IOException {
        assertRefused(folder.resolve("absent"), "There is no file", FIX);
        assertRefused(folder, "There is no file", FIX);
        assertRefused(build("int other;"), "is not wgpu-native", FIX);
    }

    @Test
    void aSecondCopyIsRefused() throws IOException {
        Prerequisites.requireWgpuDevice();

        assertRefused(
                build("unsigned wgpuGetVersion(void) { return 0x1B000400; }"), "another copy of wgpu-native is in use");
    }

    @Test
    void aUserWhoLacksItIsToldTheCommand() {
        String output = withoutSearchPaths().run().output();

        assumeFalse(output.contains("opened"), "the system's loader finds wgpu-native");
        assertThat(output).contains("Cannot open \"wgpu\"", FILE_NAME, FIX);
    }

    @Test
    void itIsFoundBySettingInACondaPrefixAndOnTheLibraryPath() {
        String prefix = System.getenv().getOrDefault("SUGARCUBE_TEST_TOOLS", "");
        Prerequisites.require(
                !prefix.isEmpty(), "There are no test tools. " + Prerequisites.HOW_TO_GET + "micromamba.");

        assertThat(List.of(
                        withoutSearchPaths().property("sugarcube.wgpuLibrary", prefix + "/lib/" + FILE_NAME),
                        withoutSearchPaths().environment("CONDA_PREFIX", prefix),
                        withoutSearchPaths().property("java.library.path", prefix + "/lib")))
                .allSatisfy(jvm -> assertThat(jvm.run().output()).contains("opened wgpu:0"));
    }

    @Test
    void dxcIsGivenToWgpuOnlyFromBesideTheLibrary() throws IOException {
        Prerequisites.requireWgpuDevice();
        String prefix = System.getenv().getOrDefault("SUGARCUBE_TEST_TOOLS", "");
        Prerequisites.require(
                !prefix.isEmpty(), "There are no test tools. " + Prerequisites.HOW_TO_GET + "micromamba.");
        Path library = Files.createSymbolicLink(folder.resolve(FILE_NAME), Path.of(prefix, "lib", FILE_NAME));
        Path dxc = Files.createFile(folder.resolve("dxcompiler.dll"));

        assertThat(Open.shaderCompiler()).isEqualTo("compiler 0 at ");
        assertThat(withoutSearchPaths()
                        .property("sugarcube.wgpuLibrary", library.toString())
                        .run()
                        .output())
                .contains("opened wgpu:0", "compiler " + Code.DX12_COMPILER_DXC.value + " at " + dxc);
    }

    static final class Open {
        private Open() {}

        public static void main(String[] args) {
            try (Device device = Sugarcube.open("wgpu")) {
                System.out.println("opened " + device.info().id() + " with " + shaderCompiler());
            }
        }

        static String shaderCompiler() {
            try (Arena arena = Arena.ofConfined()) {
                Struct.Instance extras = WgpuInstance.extras(false, WgpuLibrary.shaderCompiler(), arena);
                return "compiler " + extras.get("dx12ShaderCompiler") + " at " + extras.text("dxcPath.");
            }
        }
    }
}

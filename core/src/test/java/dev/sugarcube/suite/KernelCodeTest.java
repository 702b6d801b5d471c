package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.compiler.emit.jvm.JvmKernel;
import dev.sugarcube.compiler.ir.print.SourceLines;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SpirvTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a kernel became, through the API and through the {@code dump} setting. */
class KernelCodeTest {
    private final float[] in = new float[8];
    private final double[] out = new double[8];
    private final List<String> lines = new ArrayList<>();

    @TempDir
    Path folder;

    /** Its division and its exponential are routines on a GPU, and must count to these lines all the same. */
    private Kernel1D sample() {
        String first = Diagnostics.nextLine();
        Kernel1D kernel = i -> {
            float x = in[(int) in[i]];
            float quotient = x / (i - 2.5f);
            float power = FloatMath.exp(quotient);
            out[i] = i > 3 ? power - 1e300 : Double.NaN;
        };
        int line = Integer.parseInt(first.replaceAll("\\D", ""));
        IntStream.rangeClosed(1, 4).forEach(k -> lines.add("KernelCodeTest.java:" + (line + k) + "\n"));
        return kernel;
    }

    @Test
    void residentGroupsBoundTheRegistersAsFarAsTheyCanRun() {
        GridKernel kernel = item -> in[item.globalIndex() % 8] = 1;
        Grid grid = Grid.of(1, 1024);

        assertThat(KernelCode.of(grid, kernel).text(KernelCode.Language.PTX)).doesNotContain(".minnctapersm");
        assertThat(KernelCode.of(Grid.of(1, 256).withResidentGroups(3), kernel).text(KernelCode.Language.PTX))
                .contains(".minnctapersm 3\n");
        assertThat(KernelCode.of(grid.withResidentGroups(50), kernel).text(KernelCode.Language.PTX))
                .containsPattern(".minnctapersm [12]\n");
        assertThatThrownBy(() -> grid.withResidentGroups(0)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void everyFormHasTheJavaLinesAndNoOthers() {
        KernelCode code = KernelCode.of(8, sample());

        Stream.concat(
                        Stream.of(code.ir()),
                        Stream.of(KernelCode.Language.values()).map(code::text))
                .forEach(text -> assertThat(withLinesNamed(text))
                        .containsSubsequence(lines)
                        .doesNotContain("Exponentials", "Exact", "$$Lambda"));
        assertThatNoException().isThrownBy(() -> JvmKernel.load(code.bytes(KernelCode.Language.JVM)));
        assertThat(out).containsOnly(0);
    }

    @Test
    void theSizesDecideWhichChecksAreLeft() {
        float[] values = new float[6];

        assertThat(KernelCode.of(3, 2, (x, y) -> values[3 * y + x] = 1).ir()).doesNotContain("fail");
        assertThat(KernelCode.of(Grid.of(2, 4), item -> values[item.globalIndex()] = 1)
                        .ir())
                .contains("fail \"Index {} out of bounds for length {} in array values\"");
        assertThatIllegalArgumentException().isThrownBy(() -> KernelCode.of(0, i -> values[i] = 1));
        Diagnostics.assertRefused(() -> KernelCode.of(2, i -> values[0] *= i), "Race");
    }

    @Test
    void theSpirvIsValidAndItsTextAssemblesToIt() throws IOException {
        assumeTrue(SpirvTools.areInstalled());
        SpirvTools.assertTextIsTheModule(KernelCode.of(8, sample()), folder);
    }

    @OnEveryDevice
    void aDumpHasEveryLanguageWhateverTheDevice(Device shared) throws IOException {
        Settings settings = Settings.of().with("dump", folder.toString()).with("dumpFiles", "all");
        Kernel1D kernel = sample();
        try (Device device = Sugarcube.open(shared.info().id(), settings)) {
            device.forEach(8, kernel);
        }

        try (Stream<Path> files = Files.list(folder)) {
            List<Path> own = files.filter(file -> file.getFileName().toString().startsWith("KernelCodeTest-"))
                    .toList();
            assertThat(own)
                    .map(file -> file.getFileName().toString().replaceFirst("[^.]*", ""))
                    .containsExactlyInAnyOrder(".ir", ".spv", ".spv.txt", ".wgsl", ".ptx", ".class", ".class.txt");
            for (Path file : own) {
                if (file.toString().matches(".*(ir|txt|wgsl|ptx)")) {
                    assertThat(withLinesNamed(Files.readString(file))).containsSubsequence(lines);
                }
            }
        }
    }

    @Test
    void aFileNameCannotEndAComment() {
        var frame = new StackTraceElement("A", "m", "a\n\u2028\"} fn x() {.java", 3);

        assertThat(SourceLines.describe(frame)).isEqualTo("a_____fn_x____.java:3");
    }

    /** PTX names a file once, and gives it a number. */
    private static String withLinesNamed(String code) {
        return code.contains(".file 1 \"KernelCodeTest.java\"")
                ? code.replaceAll("\\.loc 1 (\\d+) 0", "KernelCodeTest.java:$1")
                : code;
    }
}

package dev.sugarcube.compiler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.lower.Pass;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.Passes;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.testing.OnEveryDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PassRunnerTest {
    private static Kernel maximum() {
        Buffer floats = new Buffer(1, Element.FLOAT);
        Builder ir = new Builder();
        return new Kernel(
                Site.GENERATED,
                Shape.LINE,
                false,
                ir.region(() -> ir.store(
                        floats,
                        Constant.of(0),
                        ir.binary(BinaryOp.MAX, ir.load(floats, Constant.of(1)), ir.load(floats, Constant.of(2))))));
    }

    @Test
    void malformedIrIsBlamedOnThePassThatMadeIt() {
        List<Pass> passes = List.of(
                Passes.DEAD_CODE,
                Pass.of(
                        "DropFirst",
                        kernel -> kernel.withBody(
                                kernel.body().subList(1, kernel.body().size()))));
        PassRunner runner = new PassRunner(true, PassRunner.Listener.NONE);

        assertThatThrownBy(() -> runner.run(passes, PassContext.of(maximum(), Arithmetic.EXACT)))
                .hasMessageStartingWith("After DropFirst: Malformed IR: an operand is out of scope");
    }

    @Test
    void ptxArchitecturesShareTheirPassesAndKeepTheirOwnCode() {
        Kernel kernel = maximum();
        Signature signature = Signature.of(kernel, 1);
        List<String> ran = new ArrayList<>();
        PassRunner sharing = new PassRunner(true, (pass, _, _) -> ran.add(pass.name())).sharing();

        Targets.PTX_BY_ARCHITECTURE.forEach((architecture, target) -> {
            byte[] code = sharing.compile(target, kernel, signature, Arithmetic.EXACT, false);
            assertThat(code).isEqualTo(PassRunner.PLAIN.compile(target, kernel, signature, Arithmetic.EXACT, false));
            assertThat(target.toText(code).contains("max.NaN")).isEqualTo(!architecture.equals("sm_70"));
        });

        assertThat(ran).contains("JavaSemantics", "ExpandFloatMinMax").doesNotHaveDuplicates();
    }

    @OnEveryDevice
    void aDumpCanShowTheIrAfterEachPass(Device shared, @TempDir Path folder) throws IOException {
        int[] numbers = {1, 2, 3};
        Settings settings = Settings.of().with("dump", folder.toString()).with("dumpFiles", "passes");
        try (Device device = Sugarcube.open(shared.info().id(), settings)) {
            device.forEach(3, i -> numbers[i] = 6 / numbers[i]);
        }

        try (Stream<Path> all = Files.walk(folder)) {
            List<Path> steps = all.filter(
                            file -> file.getParent().toString().matches(".*PassRunnerTest-[^/\\\\]*\\.passes"))
                    .sorted()
                    .toList();
            assertThat(steps)
                    .map(file -> file.getFileName().toString().replaceAll("^\\d+-|\\.ir$", ""))
                    .startsWith("FrontEnd", "RemoveChecks", "ReportFaults")
                    .contains("LeaveSsa");
            assertThat(steps.get(1)).content().contains("RemoveChecks took", "fail ");
            assertThat(steps.get(2)).content().doesNotContain("fail ");
        }
    }
}

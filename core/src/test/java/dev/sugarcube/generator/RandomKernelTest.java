package dev.sugarcube.generator;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.testing.Toolchain;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Guards the generator itself: agreement means little if its kernels are trivial or nearly all fault. */
class RandomKernelTest {
    private static final List<RandomKernel> KERNELS =
            LongStream.range(0, 100).mapToObj(RandomKernel::of).toList();

    @Test
    void aSeedDecidesTheKernelAndItsInputs() {
        RandomKernel kernel = RandomKernel.of(7);

        assertThat(kernel).isEqualTo(RandomKernel.of(7));
        assertThat(kernel.newCaptures())
                .containsExactlyEntriesOf(RandomKernel.of(7).newCaptures());
    }

    @Test
    void kernelsCoverTheLanguage() {
        assertThat(KERNELS.stream().map(RandomKernel::source).collect(joining()))
                .contains("continue loop", "break loop", "break block", "do {", "while (true)", "switch (", "yield ")
                .contains("try {", "try (var", "catch (Coded", " | ", "finally", "throw thrown", "wrapped")
                .contains("return;", "helper", "&&", "||", ">>>=", "%", "Math.sqrt", "new int[", "Scalar", "[i - 1]")
                .contains("--fuel", "return (fuel > 0 ? recursive", ".andThen(", "IntUnaryOperator f")
                .contains(
                        "new Point(",
                        "new CountingCell(",
                        "::add",
                        "x -> x * c",
                        " when ",
                        "Mark.values()",
                        "(Integer) null",
                        "Cell[] o",
                        ".clone()",
                        "Unroll",
                        "Model.ORIGIN");
    }

    @Test
    void onlyHazardousKernelsFaultAndManyOfThemDo() {
        var compiled = new CompiledBatch(Toolchain.USUAL::build, KERNELS, RandomKernel::source);

        List<RandomKernel> faulting = KERNELS.stream()
                .filter(kernel -> !JavaRun.of(kernel, compiled.factory(kernel), kernel.items())
                        .faults()
                        .isEmpty())
                .toList();

        assertThat(faulting).hasSizeBetween(5, 30).allMatch(RandomKernel::hazardous);
    }
}

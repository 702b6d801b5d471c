package dev.sugarcube.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;

class ChartTest {
    private static Optional<String> chartOf(Row... rows) {
        return Chart.of(("GPU: some\n\n" + Table.of(List.of(rows))).lines().toList());
    }

    @Test
    void eachSpeedIsABarAndTheRowsOfOneWorkShareALabel() throws Exception {
        String svg = chartOf(
                        Row.ofBandwidth("a < b, vulkan:0", 1 << 30, 2, "PyTorch", OptionalDouble.of(1), 0.7),
                        Row.ofSpeed("a < b, cuda:0", 1, "PyTorch", OptionalDouble.of(9), 0)
                                .withoutTarget())
                .orElseThrow();

        assertThat(svg)
                .containsOnlyOnce("a &lt; b")
                .contains("y=\"56\" width=\"500\"", "&#8594; 9.00", "y=\"68\" width=\"125\"", "M495 68V79");
        var parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
        assertThat(parser.parse(new ByteArrayInputStream(svg.getBytes(UTF_8)))
                        .getDocumentElement()
                        .getTagName())
                .isEqualTo("svg");
    }

    @Test
    void timesOtherPeersAndMissingResultsAreLeftOut() {
        assertThat(chartOf(
                        Row.ofLatency("launch, cuda:0", 1e-6, "PyTorch", OptionalDouble.of(1e-6), 1),
                        Row.ofSpeed("n-body, cuda:0", 1, "CUDA C", OptionalDouble.of(1), 1),
                        Row.ofSpeed("sort, cuda:0", 1, "PyTorch", OptionalDouble.empty(), 1),
                        Row.withoutResult("sum, wgpu", Row.NO_GPU)))
                .isEmpty();
    }
}

package dev.sugarcube.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.w3c.dom.Element;

class ConjugateGradientsTest {
    private static final String SYMMETRIC = "%%MatrixMarket matrix coordinate real symmetric\n";
    private static final String SMALL = SYMMETRIC + "% M\u00fcller\n3 3 4\n1 1 4\n2 1 -1\n2 2 5\n3 3 2.5e-1\n";

    @TempDir
    Path folder;

    /** A chain of springs, in shuffled lines. Its solution spreads inwards by one link a step, from both ends. */
    @ParameterizedTest
    @MethodSource("dev.sugarcube.cli.ExamplesTest#quickDevices")
    void solvesAChainInHalfAsManyStepsAsItHasLinks(String device) throws Exception {
        List<String> lines = new ArrayList<>(List.of("1 1 2"));
        for (int row = 2; row <= 60; row++) {
            lines.addAll(List.of(row + " " + row + " 2", row + " " + (row - 1) + " -1"));
        }
        Collections.shuffle(lines, new Random(1));

        String out = solve(device, (SYMMETRIC + "60 60 119\n" + String.join("\n", lines)).getBytes(UTF_8))
                .assertSuccess()
                .out();

        assertThat(out).contains("60 rows, 178 entries", "after 30 steps").containsPattern("Error: +\\d\\.\\de-1\\d");
        var line = (Element) DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(plot().toFile())
                .getElementsByTagName("polyline")
                .item(0);
        // The residual after k steps is 1 / (k + 1), so that of step 9 lies one decade down.
        assertThat(Pattern.compile(" ").splitAsStream(line.getAttribute("points")))
                .hasSize(31)
                .contains("70.00,135.00", "256.00,160.00", "690.00,435.00");
    }

    @Test
    void filesAsPeopleSaveThemGiveTheSameResult() throws Exception {
        String clean = solve("cpu", SMALL.getBytes(UTF_8)).assertSuccess().out();

        for (byte[] file : List.of(
                SMALL.getBytes(ISO_8859_1),
                ("\ufeff" + SMALL.replace("\n", " \r\n\r\n")).getBytes(UTF_8),
                SMALL.replace(" ", "\t ")
                        .replace("e-1", "D-01")
                        .replace("real", "REAL")
                        .getBytes(UTF_8),
                SMALL.replace("symmetric", "general")
                        .replace("3 3 4\n1 1 4", "3 3 6\n1 2 -1\n1 1 3\n1 1 +1")
                        .getBytes(UTF_8))) {
            assertThat(solve("cpu", file).assertSuccess().out()).isEqualTo(clean);
        }

        Path zipped = folder.resolve("a.mtx.gz");
        try (var out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
            out.write(SMALL.getBytes(UTF_8));
        }
        assertThat(run("cpu", zipped.toString(), plot().toString())
                        .assertSuccess()
                        .out())
                .isEqualTo(clean);
    }

    @Test
    void aBadFileGetsAMessageWithTheCause() throws Exception {
        assertRefused(new byte[0], "does not start with %%MatrixMarket");
        assertRefused(SMALL.getBytes(UTF_16), "save it as UTF-8");
        assertRefused("real", "complex", "but the header is");
        assertRefused("3 3 4", "3 4 4", "line 3 is \"3 4 4\". The matrix must be square.");
        assertRefused("3 3 4", "3 3 5", "ends before its last entry");
        assertRefused("3 3 4", "3 3 3", "one entry more");
        assertRefused("2 1 -1", "2 0 -1", "Indices run from 1");
        assertRefused("2.5e-1", "0,25", "line 7 is \"3 3 0,25\". It has a bad number.");
        assertRefused("2 2 5", "2 2 -5", "row 2 has -5.0 on the diagonal");
        assertRefused("2 1 -1", "2 1 -9", "not positive definite");
        assertThat(run("cpu", folder.resolve("none.mtx").toString()).err()).contains("NoSuchFile", "none.mtx");
        assertThat(run("cpu").err()).startsWith("Usage: ");
    }

    private void assertRefused(String good, String bad, String cause) throws Exception {
        assertRefused(SMALL.replace(good, bad).getBytes(UTF_8), cause);
    }

    private void assertRefused(byte[] file, String cause) throws Exception {
        Example.Result result = solve("cpu", file);
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains(cause).doesNotContain("\tat ");
    }

    private Path plot() {
        return folder.resolve("my plot.svg");
    }

    private Example.Result solve(String device, byte[] file) throws Exception {
        return run(device, Files.write(folder.resolve("a.mtx"), file).toString(), plot().toString());
    }

    private static Example.Result run(String device, String... arguments) throws Exception {
        return Example.capture(
                device, () -> (Integer) new Example("ConjugateGradients").call("run", (Object) arguments));
    }
}

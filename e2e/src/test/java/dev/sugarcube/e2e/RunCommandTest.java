package dev.sugarcube.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.awt.image.Raster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class RunCommandTest {
    private static final String EDGES =
            Script.ROOT.resolve("examples/Edges.java").toString();

    @TempDir
    Path folder;

    @Test
    void runsAKernelThroughALinkFromAnotherFolder() throws Exception {
        Path home = Files.createDirectory(folder.resolve("my programs"));
        Path link =
                Files.createSymbolicLink(home.resolve("sc"), Clone.get().root().resolve("sugarcube"));
        Files.writeString(home.resolve("Squares.java"), """
                import dev.sugarcube.*;

                void main() {
                    int[] squares = new int[5];
                    try (Device device = Sugarcube.open()) {
                        device.forEach(squares.length, i -> squares[i] = i * i);
                    }
                    IO.println(Arrays.toString(squares));
                }
                """);

        var result = new Script(link, home)
                .with("JAVA_HOME", Clone.get().jdk().toString())
                .run("run", "--dump", "my kernels", "Squares.java");
        // JUnit warns when it has to clean up a link that leads out of the folder.
        Files.delete(link);

        assertThat(result.assertSuccess().out()).isEqualTo("[0, 1, 4, 9, 16]\n");
        assertThat(home.resolve("my kernels")).isDirectoryContaining("glob:**/Squares-*.spv.txt");
    }

    @Test
    void runsTheReadmesPrograms() throws Exception {
        assertThat(runFromReadme(1)).startsWith("6.0 on ");
        assertThat(runFromReadme(2)).startsWith("400000 balls still rise");
    }

    private String runFromReadme(int number) throws Exception {
        String rest = Files.readString(Script.ROOT.resolve("README.md")).split("```java", -1)[number];
        Files.writeString(folder.resolve("Hello.java"), rest.substring(0, rest.indexOf("```")));
        return Clone.scriptIn(folder).run("run", "Hello.java").assertSuccess().out();
    }

    @Test
    void theEdgesExampleWritesEdgesPngEvenForOnePixel() throws Exception {
        ImageIO.write(
                new BufferedImage(1, 1, BufferedImage.TYPE_INT_ARGB),
                "png",
                folder.resolve("dot.png").toFile());

        Clone.scriptIn(folder).run("run", EDGES, "dot.png").assertSuccess();

        assertThat(edges().getBounds()).isEqualTo(new Rectangle(1, 1));
        assertThat(edges().getSample(0, 0, 0)).isZero();
    }

    @Test
    void theEdgesExampleDrawsAPictureIfItIsGivenNone() throws Exception {
        var result = Clone.scriptIn(folder).run("run", EDGES).assertSuccess();

        assertThat(result.out()).matches("""
                Device: .+
                Time:   \\d+ ms to compile the kernels, upload, filter and download
                Wrote:  edges.png \\(1200 x 800\\)
                """);
        assertThat(edges().getSamples(0, 400, 1200, 1, 0, (int[]) null)).contains(0, 255);
    }

    private Raster edges() throws IOException {
        return ImageIO.read(folder.resolve("edges.png").toFile()).getRaster();
    }

    @Test
    void profilesAProgramThatNeverClosesItsDevice() throws Exception {
        Files.writeString(folder.resolve("Twice.java"), """
                void main() {
                    int[] values = new int[5];
                    var device = dev.sugarcube.Sugarcube.open("cpu");
                    for (int round = 0; round < 2; round++) {
                        device.forEach(values.length, i -> values[i]++);
                    }
                    IO.println(values[4]);
                }
                """);

        var result = Clone.scriptIn(folder).run("run", "--profile", "Twice.java");

        assertThat(result.status()).isZero();
        assertThat(result.out()).isEqualTo("2\n");
        assertThat(result.err()).containsPattern("(?m)^ +2 +[\\d.]+ [um]s .*\\(Twice.java:5\\)$");
        assertThat(folder.resolve("sugarcube-trace.json")).content().contains("traceEvents", "Twice.java:5");
    }

    @Test
    void addsTheVectorApiOnRequest() throws Exception {
        Files.writeString(folder.resolve("Modules.java"), """
                void main() {
                    IO.println(ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent());
                }
                """);

        assertThat(Clone.scriptIn(folder)
                        .run("run", "--vector-api", "Modules.java")
                        .out())
                .isEqualTo("true\n");
    }

    @Test
    void passesArgumentsInputAndExitStatusThrough() throws Exception {
        Files.writeString(folder.resolve("Echo.java"), """
                void main(String[] args) {
                    IO.println(List.of(args) + IO.readln());
                    System.exit(42);
                }
                """);

        var result =
                Clone.scriptIn(folder).withInput("typed\n").run("run", "Echo.java", "a b", "", "*", "--help", "@x");

        assertThat(result).isEqualTo(new Script.Result(42, "[a b, , *, --help, @x]typed\n", ""));
    }

    @Test
    void runsAProgramThatIsNotInItsPackagesFolder() throws Exception {
        Files.writeString(folder.resolve("Stray.java"), """
                package com.example.demo;

                public class Stray {
                    public static void main(String[] args) {
                        int[] values = new int[4];
                        try (var device = dev.sugarcube.Sugarcube.open("cpu")) {
                            device.forEach(values.length, i -> values[i] = 2 * i);
                        }
                        System.out.print(Stray.class.getName() + " " + values[3]);
                    }
                }
                """);

        var result = Clone.scriptIn(folder).run("run", "Stray.java").assertSuccess();

        assertThat(result.out()).isEqualTo("com.example.demo.Stray 6");
    }

    @Test
    void explainsAMissingOrWrongProgram() throws Exception {
        Files.createFile(folder.resolve("photo.jpg"));

        Clone.scriptIn(folder).run("run").assertFailsInOneLine("run needs a program");
        Clone.scriptIn(folder).run("run", "--dump", "Nope.java").assertFailsInOneLine("--dump needs a folder");
        Clone.scriptIn(folder)
                .run("run", "--dump-passes", "Nope.java")
                .assertFailsInOneLine("--dump-passes needs a folder");
        Clone.scriptIn(folder).run("run", "--jump", "Nope.java").assertFailsInOneLine("run has no option --jump");
        Clone.scriptIn(folder).run("run", "Nope.java").assertFailsInOneLine("there is no file Nope.java");
        Clone.scriptIn(folder).run("run", "photo.jpg").assertFailsInOneLine("photo.jpg is not a .java file");
    }

    @Test
    void showsTheUsageOnRequestAndForAnUnknownCommand() throws Exception {
        String usage = Clone.scriptIn(folder).run("help").assertSuccess().out();

        assertThat(usage).contains("run File.java", "devices", "test", "bench", "format");
        assertThat(Clone.scriptIn(folder).run("walk"))
                .isEqualTo(new Script.Result(2, "", "sugarcube: there is no command 'walk'.\n" + usage));
    }
}

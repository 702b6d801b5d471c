package dev.sugarcube.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A {@code sugarcube} script, run as a user runs it: as a process, from a folder of theirs. */
final class Script {
    static final Path ROOT = Path.of(System.getProperty("project.root")).normalize();

    record Result(int status, String out, String err) {
        Result assertSuccess() {
            assertThat(status).as("exit status of %s", this).isZero();
            assertThat(err).doesNotContain("WARNING");
            return this;
        }

        void assertFailsInOneLine(String... words) {
            assertThat(status).as("exit status of %s", this).isEqualTo(1);
            assertThat(out).isEmpty();
            assertThat(err).hasLineCount(1).contains(words);
        }
    }

    private final Path script;
    private final Path folder;
    private final Map<String, String> environment = new HashMap<>(System.getenv());
    private String input = "";

    Script(Path script, Path folder) {
        this.script = script;
        this.folder = folder;
        environment.remove("SUGARCUBE_DEVICE");
        environment.remove("MAVEN_OPTS");
    }

    Script with(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    Script withEmptyEnvironment() {
        environment.clear();
        return this;
    }

    Script withInput(String text) {
        input = text;
        return this;
    }

    Result run(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(script.toString()));
        command.addAll(List.of(arguments));
        Path in = Files.writeString(Files.createTempFile("sugarcube", ".in"), input);
        Path out = Files.createTempFile("sugarcube", ".out");
        Path err = Files.createTempFile("sugarcube", ".err");
        var builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectInput(in.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            // A build may download Maven plugins and Spark, and shares the cores with other modules' tests.
            assertThat(process.waitFor(20, TimeUnit.MINUTES))
                    .as("%s ends", command)
                    .isTrue();
            return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            for (Path file : List.of(in, out, err)) {
                Files.delete(file);
            }
        }
    }
}

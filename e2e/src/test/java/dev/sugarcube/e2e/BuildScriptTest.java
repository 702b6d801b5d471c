package dev.sugarcube.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** When the script builds and with which JDK, told by a stand-in for Maven and JDKs that only say their name. */
@Execution(ExecutionMode.CONCURRENT)
class BuildScriptTest {
    private static final String BUILD = """
            echo noise
            for module in natives core kernels cli bench; do
                mkdir -p $module/target/launcher/dependency
                touch $module/target/launcher/$module.jar $module/target/launcher/dependency/needed.jar
            done
            """;
    private static final Script.Result RAN = new Script.Result(0, "jdk\n", "");

    private Checkout checkout;

    @BeforeEach
    void checkOut(@TempDir Path folder) throws Exception {
        checkout = new Checkout(folder);
        installJdk("jdk", "25.0.1");
    }

    @Test
    void buildsQuietlyAndOnlyAfterAChange() throws Exception {
        checkout.install("mvn", BUILD);
        assertBuildsSoFar(1);
        assertBuildsSoFar(1);
        checkout.write("core/src/test/java/ATest.java", "no part of the jars");
        assertBuildsSoFar(1);
        checkout.write("core/src/main/java/A.java", "edited");
        assertBuildsSoFar(2);
        checkout.write("pom.xml", "edited");
        assertBuildsSoFar(3);
        Files.move(checkout.file("core/src/main/java/A.java"), checkout.file("core/src/main/java/B.java"));
        assertBuildsSoFar(4);
        Files.delete(checkout.file("core/src/main/java/B.java"));
        assertBuildsSoFar(5);
    }

    @Test
    void programsFindTheWgpuLibraryOnceTheTestsHaveInstalledIt() throws Exception {
        checkout.install("mvn", BUILD);
        Checkout.writeProgram(checkout.file("jdk/bin/java"), "echo \"tools=$SUGARCUBE_TEST_TOOLS\"");
        assertThat(run().out()).isEqualTo("tools=\n");
        checkout.install("micromamba", TestCommandTest.INSTALL);

        scriptWithJdk("jdk").run("test").assertSuccess();

        assertThat(run().out()).isEqualTo("tools=" + checkout.file(".tools/test") + "\n");
    }

    @Test
    void buildsAgainAfterAnEditDuringTheBuild() throws Exception {
        checkout.install("mvn", BUILD + "echo edited >core/src/main/java/A.java");

        assertBuildsSoFar(2);
    }

    @Test
    void showsTheLogOfAFailedBuildAndTriesAgainNextTime() throws Exception {
        checkout.install("mvn", BUILD + "echo 'A.java: cannot find symbol'; exit 1");

        var result = run();

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains("A.java: cannot find symbol", "the build failed");
        checkout.install("mvn", BUILD);
        assertBuildsSoFar(2);
    }

    @Test
    void runsStartedTogetherShareOneBuild() throws Exception {
        checkout.install("mvn", "sleep 1\n" + BUILD);
        Callable<Script.Result> run = this::run;

        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (var result : threads.invokeAll(Collections.nCopies(4, run))) {
                assertThat(result.get().assertSuccess().out()).isEqualTo(RAN.out());
            }
        }

        assertThat(checkout.callsOf("mvn")).hasSize(1);
    }

    @Test
    void takesOverTheLockOfADeadBuild() throws Exception {
        checkout.install("mvn", BUILD);
        Process dead = new ProcessBuilder("sh", "-c", "exit").start();
        dead.waitFor();
        Path builds = Files.createDirectories(checkout.file("target/launcher"));
        Files.createSymbolicLink(builds.resolve("lock"), Path.of(Long.toString(dead.pid())));

        assertBuildsSoFar(1);
    }

    @Test
    void saysHowToGetMaven() throws Exception {
        run().assertFailsInOneLine("found no Maven", "apt install maven", "micromamba");
    }

    @Test
    void fetchesMavenOnceIfThereIsNone() throws Exception {
        Checkout.writeProgram(checkout.file("fetched"), BUILD);
        checkout.install("micromamba", "mkdir -p \"$4/bin\" && cp fetched \"$4/bin/mvn\"");

        assertThat(run().assertSuccess().out()).isEqualTo(RAN.out());
        checkout.write("core/src/main/java/A.java", "edited");

        assertThat(run()).isEqualTo(RAN);
        assertThat(checkout.callsOf("micromamba"))
                .singleElement()
                .asString()
                .endsWith("--override-channels --channel conda-forge --no-deps maven=3");
    }

    @Test
    void sparkIsBuiltOnlyOnRequest() throws Exception {
        checkout.install("mvn", BUILD);

        scriptWithJdk("jdk").run("install").assertSuccess();
        scriptWithJdk("jdk").run("install", "-Dfirst", "--spark", "-Dlast").assertSuccess();

        assertThat(checkout.callsOf("mvn").getFirst()).endsWith("install:install --projects=!spark");
        assertThat(checkout.callsOf("mvn").getLast()).endsWith("install:install -Dfirst -Dlast");
    }

    @Test
    void compiledClassesAreKeptUntilTheSourcesChange() throws Exception {
        checkout.install("mvn", BUILD);
        assertBuildsSoFar(1);
        Path compiled = checkout.write("core/target/launcher/A.class", "");

        scriptWithJdk("jdk").run("install").assertSuccess();
        assertThat(compiled).exists();
        checkout.write("core/src/main/java/A.java", "edited");
        scriptWithJdk("jdk").run("install").assertSuccess();
        assertThat(compiled).doesNotExist();
    }

    @Test
    void passesOverAnOldJdkAndAJreForTheOneOnThePath() throws Exception {
        checkout.install("mvn", BUILD);
        installJdk("old", "1.8.0_452");
        installJdk("jre", "25");
        Files.delete(checkout.file("jre/bin/javac"));
        String path = checkout.file("jdk/bin") + ":" + checkout.file("../bin");

        for (String home : new String[] {"old", "jre", "missing"}) {
            assertThat(scriptWithJdk(home).with("PATH", path).run("devices")).isEqualTo(RAN);
        }
    }

    private void installJdk(String name, String version) throws Exception {
        checkout.write(name + "/release", "JAVA_VERSION=\"" + version + "\"\n");
        Checkout.writeProgram(checkout.file(name + "/bin/java"), "echo " + name);
        Checkout.writeProgram(checkout.file(name + "/bin/javac"), "");
    }

    private Script scriptWithJdk(String name) {
        return checkout.script().with("JAVA_HOME", checkout.file(name).toString());
    }

    private Script.Result run() throws Exception {
        return scriptWithJdk("jdk").run("devices");
    }

    private void assertBuildsSoFar(int count) throws Exception {
        assertThat(run()).isEqualTo(RAN);
        assertThat(checkout.callsOf("mvn")).hasSize(count);
    }
}

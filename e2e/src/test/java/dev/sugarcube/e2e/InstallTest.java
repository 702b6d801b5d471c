package dev.sugarcube.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What docs/install.md tells a user to do, done outside the checkout with the projects in src/test/projects. */
@Execution(ExecutionMode.CONCURRENT)
class InstallTest {
    private static final String VERSION = System.getProperty("sugarcube.test.version");
    private static final Path JDK = Path.of(System.getProperty("java.home"));
    private static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";
    private static final boolean IS_THOROUGH = Boolean.getBoolean("sugarcube.test.thorough");
    private static final String CLASS_PATH = "target/app-1.jar:target/dependency/*";
    private static final String MODULE_PATH = "target/app-1.jar:target/dependency";

    @TempDir
    static Path home;

    private static List<String> devices;
    private static String squares;
    private static Path clone;
    private static Path javaProject;
    private static Path kotlinProject;

    @BeforeAll
    static void installAndBuild() throws Exception {
        clone = Clone.get().root();
        boolean hasVulkan =
                Clone.get().devices().stream().anyMatch(device -> device.id().startsWith("vulkan"));
        devices = hasVulkan ? List.of("cpu", "vulkan") : List.of("cpu");
        squares = devices.stream().map(device -> device + " [0, 1, 4, 9, 16]\n").collect(joining());
        javaProject = Files.move(clone.resolve("e2e/src/test/projects/java"), home.resolve("java"));
        kotlinProject = Files.move(clone.resolve("e2e/src/test/projects/kotlin"), home.resolve("kotlin"));
        Files.writeString(
                kotlinProject.resolve("src/main/kotlin/Manual.kt"),
                "package manual\n" + manualsBlocks("kotlin").getFirst());
        Script script = Clone.scriptIn(home);
        Path compiled = clone.resolve("core/target/launcher/classes/dev/sugarcube/Device.class");
        FileTime compiledAt = Files.getLastModifiedTime(compiled);
        try (var installed = new LocalRepository(home.resolve("installed"));
                var empty = new LocalRepository(home.resolve("empty"));
                var aside = Executors.newSingleThreadExecutor()) {
            assertThat(script.run("install", installed.option()).assertSuccess().out())
                    .contains("dev.sugarcube:sugarcube:" + VERSION);
            Future<Void> kotlin = aside.submit(() -> {
                maven(kotlinProject, installed, "kotlin:compile");
                return null;
            });

            assertThat(clone.resolve("spark/target")).doesNotExist();
            (IS_THOROUGH
                            ? script.run("package", "--spark", empty.option())
                            : script.run("package", "-Dmaven.javadoc.skip", empty.option()))
                    .assertSuccess();
            assertThat(Files.getLastModifiedTime(compiled))
                    .as("when core was compiled")
                    .isEqualTo(compiledAt);
            Files.move(clone.resolve("target/dist/repository"), javaProject.resolve("repository"));
            maven(javaProject, empty, "package");
            kotlin.get();
        }
    }

    private static void maven(Path project, LocalRepository repository, String goal) throws Exception {
        var result = new Script(Path.of("mvn"), project)
                .with("JAVA_HOME", Clone.get().jdk().toString())
                .run(
                        "--batch-mode",
                        "--no-transfer-progress",
                        repository.option(),
                        "-Ddevices=" + String.join(",", devices),
                        "-DincludeScope=runtime",
                        goal,
                        "dependency:copy-dependencies");
        assertThat(result.status()).as("%s", result).isZero();
    }

    /** The program's arguments are the devices. */
    private static Script.Result java(Path project, String... arguments) throws Exception {
        return new Script(Clone.get().jdk().resolve("bin/java"), project)
                .run(Stream.concat(Stream.of(arguments), devices.stream()).toArray(String[]::new));
    }

    private static List<String> entriesOf(Path jar) throws IOException {
        try (var zip = new ZipFile(jar.toFile())) {
            return zip.stream().map(ZipEntry::getName).toList();
        }
    }

    @Test
    void onTheClassPath() throws Exception {
        assertRunsWithTheFlagThatItAsksFor(NATIVE_ACCESS, "-cp", CLASS_PATH, "demo.Main");
    }

    @Test
    void onTheModulePath() throws Exception {
        assertRunsWithTheFlagThatItAsksFor(
                "--enable-native-access=dev.sugarcube,org.lwjgl", "-p", MODULE_PATH, "-m", "app/demo.Main");
    }

    private static void assertRunsWithTheFlagThatItAsksFor(String flag, String... launch) throws Exception {
        List<String> strict = Stream.concat(Stream.of(flag, "--illegal-native-access=deny"), Stream.of(launch))
                .toList();
        assertThat(java(javaProject, strict.toArray(String[]::new))).isEqualTo(new Script.Result(0, squares, ""));

        assumeTrue(devices.contains("vulkan"), "cpu needs no flag");
        var without = java(javaProject, strict.stream().skip(1).toArray(String[]::new));
        assertThat(without.out()).isEqualTo("cpu [0, 1, 4, 9, 16]\n");
        assertThat(without.err()).contains("\nFix: start java with " + flag + "\n");
    }

    @Test
    void aPackageThatIsNotOpenGetsItsLine() throws Exception {
        assertThat(java(javaProject, "-p", MODULE_PATH, "-m", "app/demo.closed.Main")
                        .err())
                .contains("module app does not open", "Fix: add \"opens demo.closed;\" to its module-info.java.");
    }

    @Test
    void inAShadedJar() throws Exception {
        assertThat(java(javaProject, "-jar", "target/all.jar")).isEqualTo(new Script.Result(0, squares, ""));
    }

    @Test
    void inAShadedJarThatIsNotMultiRelease() throws Exception {
        var result = java(javaProject, "-Djdk.util.jar.enableMultiRelease=false", "-jar", "target/all.jar");

        assertThat(result.out()).as("%s", result).isEqualTo(squares);
    }

    @Test
    void underJUnit() {
        assertThat(javaProject.resolve("target/surefire-reports/demo.MainTest.txt"))
                .content()
                .contains("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0");
    }

    @Test
    void inJShellWhereMethodsAreEnteredAgain() throws Exception {
        Files.writeString(home.resolve("session.jsh"), """
                import dev.sugarcube.*
                Device gpu = Sugarcube.open("%s")
                int[] values = new int[3]
                int f(int i) { return i + 1; }
                void show() { gpu.forEach(3, i -> values[i] = f(i)); IO.println(Arrays.toString(values)); }
                show()
                int f(int i) { return i + 10; }
                show()
                void show() { gpu.forEach(3, i -> values[i] = -f(i)); IO.println(Arrays.toString(values)); }
                show()
                /exit
                """.formatted(devices.getLast()));

        var result = new Script(JDK.resolve("bin/jshell"), javaProject)
                .run(
                        "-J-XX:TieredStopAtLevel=1",
                        "-J-Djava.util.prefs.userRoot=" + home,
                        "-R-XX:TieredStopAtLevel=1",
                        "-R" + NATIVE_ACCESS,
                        "--class-path",
                        "target/dependency/*",
                        "../session.jsh");

        assertThat(result.assertSuccess().out())
                .as("%s", result)
                .isEqualTo("[1, 2, 3]\n[10, 11, 12]\n[-10, -11, -12]\n");
    }

    @Test
    void fromChildClassLoadersWhichCanThenBeUnloaded() throws Exception {
        Path host = Path.of(PluginHost.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());

        assertThat(java(javaProject, NATIVE_ACCESS, "-cp", host.toString(), PluginHost.class.getName()))
                .isEqualTo(new Script.Result(0, squares + squares + "unloaded\n", ""));
    }

    @Test
    void kotlinLambdasRunOrAreToldWhatToWrite() throws Exception {
        String out = java(kotlinProject, NATIVE_ACCESS, "-cp", "target/classes:target/dependency/*", "MainKt")
                .assertSuccess()
                .out();

        for (String runner :
                Stream.concat(Stream.of("kotlin"), devices.stream()).toList()) {
            assertThat(out).contains(runner + " [107, 17, 125, 38]");
        }
        assertThat(out)
                .contains("passed [0, 2, 4, 6]", "passed [0, 5, 10, 15]", "inlined [0, 4, 8, 12]")
                .containsPattern("null The kernel threw java.lang.NullPointerException \\(item 2\\).*Main.kt:\\d+")
                .containsPattern("lazy A kernel cannot call kotlin.*Fix: call it before the launch");
    }

    @Test
    void theOneDependencyBringsEveryPlatformsNatives() throws Exception {
        for (Path project : List.of(javaProject, kotlinProject)) {
            List<String> entries =
                    entriesOf(project.resolve("target/dependency/sugarcube-natives-" + VERSION + ".jar"));
            for (String processor : List.of("x64", "arm64")) {
                assertThat(entries)
                        .contains(
                                "linux/" + processor + "/org/lwjgl/liblwjgl.so",
                                "windows/" + processor + "/org/lwjgl/lwjgl.dll",
                                "macos/" + processor + "/org/lwjgl/liblwjgl.dylib",
                                "macos/" + processor + "/org/lwjgl/vulkan/libMoltenVK.dylib");
            }
        }
    }

    @Test
    void eachLibraryHasItsLicenceSourcesAndJavadoc() throws Exception {
        for (String library : List.of("sugarcube", "sugarcube-kernels", "sugarcube-spark")) {
            if (library.endsWith("spark") && !IS_THOROUGH) {
                assertThat(javaProject.resolve("repository/dev/sugarcube", library))
                        .doesNotExist();
                continue;
            }
            String folder = "dev/" + library.replace('-', '/') + "/";
            assertThat(entriesOf(packaged(library, "\\d\\.jar"))).contains("META-INF/LICENSE");
            assertThat(entriesOf(packaged(library, "-sources\\.jar"))).contains(folder + "package-info.java");
            if (IS_THOROUGH) {
                assertThat(entriesOf(packaged(library, "-javadoc\\.jar")))
                        .anyMatch(page -> page.endsWith(folder + "package-summary.html"))
                        .noneMatch(page -> page.contains("/frontend/"));
            }
        }
    }

    private static Path packaged(String library, String ending) throws IOException {
        try (Stream<Path> files = Files.list(javaProject.resolve("repository/dev/sugarcube", library, VERSION))) {
            return files.filter(file -> file.toString().matches(".*" + ending))
                    .findFirst()
                    .orElseThrow();
        }
    }

    @Test
    void theArchiveRunsProgramsWithoutTheSources() throws Exception {
        String name = "sugarcube-" + VERSION;
        new Script(Path.of("tar"), home)
                .run("-xzf", clone.resolve("target/dist/" + name + ".tar.gz").toString())
                .assertSuccess();
        Script script = new Script(home.resolve(name, "sugarcube"), javaProject)
                .with("JAVA_HOME", Clone.get().jdk().toString());
        Path program = Files.copy(javaProject.resolve("src/main/java/demo/Main.java"), home.resolve("Main.java"));

        assertThat(script.run("run", program.toString(), "cpu"))
                .isEqualTo(new Script.Result(0, "cpu [0, 1, 4, 9, 16]\n", ""));
        assertThat(script.run("doctor", "--help").assertSuccess().out()).contains("--patience");
        script.run("test").assertFailsInOneLine("needs Sugarcube's sources");
        assertThat(home.resolve(name, "LICENSE")).content().contains("Apache License");
        assertThat(home.resolve(name, "examples/Edges.java")).exists();
    }

    @Test
    void theManualsXmlIsThatOfTheProject() throws IOException {
        String pom = Files.readString(javaProject.resolve("pom.xml")).replaceAll("\\s", "");

        assertThat(manualsBlocks("xml"))
                .isNotEmpty()
                .allSatisfy(block -> assertThat(pom).contains(block.replaceAll("\\s", "")));
    }

    private static List<String> manualsBlocks(String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "(.*?)```")
                .matcher(Files.readString(clone.resolve("docs/install.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}

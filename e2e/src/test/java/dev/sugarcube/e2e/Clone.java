package dev.sugarcube.e2e;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A fresh clone of the working tree. All tests share it, so that the library is compiled once. */
record Clone(Path root, Path jdk, List<String> drivers, List<Device> devices) {
    private static final String LISTING = """
            import dev.sugarcube.Sugarcube;

            void main() {
                IO.println(String.join(" ", Sugarcube.drivers()));
                for (var device : Sugarcube.devices()) {
                    IO.println(device.id() + " " + device.isGpu() + " " + device.name());
                }
            }
            """;

    private static Clone shared;

    /** As the library's API lists it. */
    record Device(String id, boolean isGpu, String name) {}

    /** The clone has run one program, and so has its jars. */
    static synchronized Clone get() throws IOException, InterruptedException {
        if (shared == null) {
            Path home = Files.createTempDirectory("sugarcube-clone");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(home)));
            Path root = cloneWorkingTree(home);
            Path jdk = quickJdk(home.resolve("jdk"));
            Files.writeString(home.resolve("Listing.java"), LISTING);
            List<String> lines = script(root, jdk, home)
                    .run("run", "Listing.java")
                    .assertSuccess()
                    .out()
                    .lines()
                    .toList();
            List<Device> devices = lines.stream()
                    .skip(1)
                    .map(line -> line.split(" ", 3))
                    .map(words -> new Device(words[0], Boolean.parseBoolean(words[1]), words[2]))
                    .toList();
            shared = new Clone(root, jdk, List.of(lines.getFirst().split(" ")), devices);
        }
        return shared;
    }

    /** The clone's script, run from a user's folder. */
    static Script scriptIn(Path folder) throws IOException, InterruptedException {
        return script(get().root(), get().jdk(), folder);
    }

    private static Script script(Path root, Path jdk, Path folder) {
        return new Script(root.resolve("sugarcube"), folder).with("JAVA_HOME", jdk.toString());
    }

    /** This JDK, for JVMs that end too soon to repay the optimising compiler. Flags in a variable would print a note. They give way to the compilation of core, which all other modules wait for. */
    private static Path quickJdk(Path folder) throws IOException {
        Path real = Path.of(System.getProperty("java.home"));
        Checkout.writeProgram(
                folder.resolve("bin/java"),
                "exec nice -n 5 '%s' -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \"$@\""
                        .formatted(real.resolve("bin/java")));
        for (String file : List.of("release", "bin/javac")) {
            Files.createSymbolicLink(folder.resolve(file), real.resolve(file));
        }
        return folder;
    }

    /** By way of a new repository, so that the clone has uncommitted changes too. */
    private static Path cloneWorkingTree(Path home) throws IOException, InterruptedException {
        Path origin = home.resolve("origin.git");
        Script git = new Script(Path.of("git"), home);
        git.run("init", "--bare", origin.toString()).assertSuccess();
        Script committer = new Script(Path.of("git"), Script.ROOT)
                .with("GIT_DIR", origin.toString())
                .with("GIT_WORK_TREE", Script.ROOT.toString())
                .with("GIT_CONFIG_GLOBAL", "/dev/null");
        committer.run("add", "--all").assertSuccess();
        committer
                .run("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message=Test")
                .assertSuccess();
        git.run("clone", origin.toString(), "my clone").assertSuccess();
        return home.resolve("my clone");
    }

    private static void delete(Path folder) {
        try {
            new ProcessBuilder("rm", "-rf", folder.toString()).start().onExit().join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

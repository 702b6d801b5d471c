package dev.sugarcube.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** A copy of the scripts around a tiny project, on a machine that has only basic commands and the stand-ins given. */
final class Checkout {
    private static final String BASIC_COMMANDS = "bash sh basename cat cksum cp dirname env find ln mkdir mv readlink"
            + " rm rmdir sed sleep sort tail touch tr";

    private final Path root;
    private final Path bin;

    Checkout(Path folder) throws IOException {
        root = Files.createDirectory(folder.toRealPath().resolve("my checkout"));
        bin = Files.createDirectory(folder.resolve("bin"));
        for (String command : BASIC_COMMANDS.split(" ", -1)) {
            Path real = Stream.of(System.getenv("PATH").split(":", -1))
                    .map(directory -> Path.of(directory, command))
                    .filter(Files::isExecutable)
                    .findFirst()
                    .orElseThrow();
            writeProgram(bin.resolve(command), "exec '" + real + "' \"$@\"");
        }
        Files.copy(Script.ROOT.resolve("sugarcube"), root.resolve("sugarcube"));
        try (Stream<Path> scripts = Files.list(Script.ROOT.resolve("scripts"))) {
            for (Path script : scripts.toList()) {
                write("scripts/" + script.getFileName(), Files.readString(script));
            }
        }
        for (String file : List.of("pom.xml", ".mvn/jvm.config", "core/pom.xml", "core/src/main/java/A.java")) {
            write(file, "");
        }
        write("calls", "");
    }

    Path file(String name) {
        return root.resolve(name);
    }

    Path write(String name, String text) throws IOException {
        Files.createDirectories(file(name).getParent());
        return Files.writeString(file(name), text);
    }

    static void writeProgram(Path file, String shell) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, "#!/bin/sh\n" + shell);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    /** Puts a stand-in on the path, which notes each call before it runs the shell text. */
    void install(String command, String shell) throws IOException {
        writeProgram(bin.resolve(command), "echo \"%s $*\" >>'%s'\n%s".formatted(command, file("calls"), shell));
    }

    List<String> callsOf(String command) throws IOException {
        return Files.readAllLines(file("calls")).stream()
                .filter(call -> call.startsWith(command + " "))
                .toList();
    }

    Script script() {
        return new Script(file("sugarcube"), root)
                .withEmptyEnvironment()
                .with("PATH", bin.toString())
                .with("HOME", root.toString())
                .with("XDG_DATA_DIRS", file("share").toString())
                .with("JAVA_HOME", System.getProperty("java.home"));
    }
}

package dev.sugarcube.cli.verify;

import dev.sugarcube.generator.SourceCompiler;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;

/** Compiles into new folders under one that somebody else deletes. */
record Javac(Path scratch) implements SourceCompiler {
    @Override
    public ClassLoader build(Map<String, String> sources) {
        ToolProvider javac = ToolProvider.findFirst("javac")
                .orElseThrow(() -> new IllegalStateException("This Java has no compiler. Run the command with a JDK."));
        try {
            Path folder = Files.createTempDirectory(scratch, "classes");
            List<String> arguments = new ArrayList<>(List.of("-proc:none", "-g", "-d", folder.toString()));
            arguments.addAll(List.of("-classpath", System.getProperty("java.class.path")));
            for (var source : sources.entrySet()) {
                arguments.add(Files.writeString(folder.resolve(source.getKey() + ".java"), source.getValue())
                        .toString());
            }
            var log = new StringWriter();
            var out = new PrintWriter(log, true);
            if (javac.run(out, out, arguments.toArray(String[]::new)) != 0) {
                throw new IllegalStateException("javac rejects the generated sources:\n" + log);
            }
            return new URLClassLoader(new URL[] {folder.toUri().toURL()}, Javac.class.getClassLoader());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

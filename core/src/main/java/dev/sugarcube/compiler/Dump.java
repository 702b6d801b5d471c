package dev.sugarcube.compiler;

import dev.sugarcube.KernelCompileException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.frontend.Translator;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.print.Printer;
import dev.sugarcube.compiler.ir.print.SourceLines;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.config.Key;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32;

/** Writes what each kernel became to the folder that the {@code dump} setting names. */
public final class Dump {
    private static final int MAX_NAME_LENGTH = 80;
    private static final Set<Path> PTX_WRITTEN = ConcurrentHashMap.newKeySet();

    private final Path folder;
    private final Key.DumpFiles files;
    private final Target own;
    private final boolean strict;
    private final PassRunner runner;

    public Dump(Path folder, Key.DumpFiles files, Target own, boolean strict) {
        this.folder = folder;
        this.files = files;
        this.own = own;
        this.strict = strict;
        this.runner = new PassRunner(strict, PassRunner.Listener.NONE);
    }

    /** Takes the arithmetic and the code of the device's own target. */
    public void write(Variant variant, LoweredKernel lowered, Arithmetic arithmetic, byte[] loaded) {
        String ir = Printer.printWithLines(variant.kernel());
        String name = name(variant.kernel(), ir + own + arithmetic);
        if (files == Key.DumpFiles.LOADED || files == Key.DumpFiles.PTX) {
            write(name + "." + own.extension(), loaded);
            if (files == Key.DumpFiles.PTX) {
                writeEveryPtx(variant, ir);
            }
            return;
        }
        write(name + ".ir", ir);
        if (files == Key.DumpFiles.PASSES) {
            writePasses(name + ".passes/", variant, lowered.slices() != null, arithmetic);
        }
        for (Target typical : Targets.ALL) {
            if (typical.extension().equals(own.extension())) {
                write(name, runner, own, lowered, arithmetic);
            } else {
                writeOrExplain(variant, Map.of(name, typical));
            }
        }
    }

    /** Runs the device's passes again, since the first run may have been long ago or cut short by the disk cache. */
    private void writePasses(String prefix, Variant variant, boolean sliced, Arithmetic arithmetic) {
        write(prefix + "00-FrontEnd.ir", Printer.printWithLines(variant.source()));
        int[] count = {0};
        PassRunner writing = new PassRunner(
                strict,
                (pass, after, nanos) -> write(
                        String.format(Locale.ROOT, "%s%02d-%s.ir", prefix, ++count[0], pass),
                        "// " + pass + " took " + nanos / 1000 + " microseconds\n" + Printer.printWithLines(after)));
        Kernel item = variant.specialize(writing);
        LoweredKernel lowered = writing.lower(own, item, variant.effects(), sliced);
        writing.run(own.passes().code(), PassContext.of(lowered.kernel(), arithmetic));
    }

    /** These files do not depend on the device, so a variant gets them once. */
    private void writeEveryPtx(Variant variant, String ir) {
        Kernel kernel = variant.kernel();
        String name =
                name(kernel, ir + kernel.shape() + kernel.buffersOverlap() + variant.assuming(Targets.ARITHMETIC));
        if (PTX_WRITTEN.add(folder.resolve(name))) {
            Map<String, Target> targets = new HashMap<>();
            Targets.PTX_BY_ARCHITECTURE.forEach(
                    (architecture, target) -> targets.put(name + "." + architecture, target));
            writeOrExplain(variant, targets);
        }
    }

    /**
     * That another language cannot express a kernel must not fail its launch.
     *
     * @param targets by their files' names. They are of one language, and share all the lowering that they can.
     */
    private void writeOrExplain(Variant variant, Map<String, Target> targets) {
        LoweredKernel lowered = null;
        PassRunner sharing = runner.sharing();
        for (var entry : targets.entrySet()) {
            Target target = entry.getValue();
            String refusal = entry.getKey() + "." + target.extension() + ".refused.txt";
            try {
                PassRunner.requireMatrixUnits(target, variant.kernel());
                lowered = lowered != null ? lowered : runner.lower(target, variant.kernel(), variant.effects(), false);
                write(entry.getKey(), sharing, target, lowered, variant.assuming(Targets.ARITHMETIC));
            } catch (KernelCompileException e) {
                write(refusal, e.getMessage() + "\n");
            } catch (StackOverflowError _) {
                write(refusal, Translator.tooDeep(variant.kernel().site()).getMessage() + "\n");
            }
        }
    }

    private void write(String name, PassRunner passes, Target target, LoweredKernel lowered, Arithmetic arithmetic) {
        byte[] code = passes.compile(target, lowered.kernel(), lowered.signature(), arithmetic, true);
        String file = name + "." + target.extension();
        write(file, code);
        if (!target.isText()) {
            write(file + ".txt", target.toText(code));
        }
    }

    /** As in {@code Blur-41-5f3a09c2}. The hash parts the variants of one line, and is the same in every run. */
    private static String name(Kernel kernel, String contents) {
        String place = SourceLines.describe(kernel.site().frame())
                .replaceFirst("\\.java\\b", "")
                .replaceAll("[^A-Za-z0-9]+", "-");
        CRC32 hash = new CRC32();
        hash.update(contents.getBytes(StandardCharsets.UTF_8));
        return place.substring(Math.max(0, place.length() - MAX_NAME_LENGTH)).replaceFirst("^-", "") + "-"
                + HexFormat.of().toHexDigits((int) hash.getValue());
    }

    private void write(String file, String text) {
        write(file, text.getBytes(StandardCharsets.UTF_8));
    }

    private void write(String file, byte[] bytes) {
        try {
            // The file gets its name only once it is whole, for tools that watch the folder.
            Path path = folder.resolve(file);
            Path partial =
                    Files.createDirectories(path.toAbsolutePath().getParent()).resolve(UUID.randomUUID() + ".partial");
            try (var out = new FileOutputStream(partial.toFile())) {
                out.write(bytes);
            }
            Files.move(partial, path, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new SugarcubeException(
                    "Cannot write a kernel's code to " + folder + ": " + e + "\nFix: set dump to a writable folder.",
                    e);
        }
    }
}

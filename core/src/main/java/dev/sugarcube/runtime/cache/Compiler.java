package dev.sugarcube.runtime.cache;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.emit.Signature;
import dev.sugarcube.emit.Target;
import dev.sugarcube.ir.Buffer;
import dev.sugarcube.ir.Diagnostic;
import dev.sugarcube.ir.Kernel;
import dev.sugarcube.ir.Printer;
import dev.sugarcube.lower.Arithmetic;
import dev.sugarcube.lower.DeadCode;
import dev.sugarcube.lower.GridMapping;
import dev.sugarcube.lower.ReportFaults;
import dev.sugarcube.runtime.stream.Gate;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a variant the rest of the way to a device's pipeline, through the disk cache. */
public final class Compiler {
    private final Adapter adapter;
    private final Backend backend;
    private final Target target;
    private final Gate gate;
    private final Log log;
    private final @Nullable DiskCache disk;
    private final @Nullable Path dump;

    /** Guarded by the device's lock. */
    private final Set<Pipeline> loaded = Collections.newSetFromMap(new IdentityHashMap<>());

    public Compiler(Adapter adapter, Backend backend, Gate gate, Config config, Log log) {
        this.adapter = adapter;
        this.backend = backend;
        this.target = backend.target();
        this.gate = gate;
        this.log = log;
        this.disk = config.get(Key.CACHE) ? new DiskCache(config.get(Key.CACHE_DIRECTORY)) : null;
        this.dump = config.get(Key.DUMP).orElse(null);
    }

    /** Compiles a variant. The device's arithmetic is asked for only if the code depends on it. */
    public Executable compile(Variant variant, Supplier<Arithmetic> measured) {
        long start = System.nanoTime();
        GridMapping mapping = GridMapping.of(variant.kernel(), variant.effects(), target::hasWideAccess);
        ReportFaults.Result reported = ReportFaults.apply(variant.kernel());
        Kernel kernel = DeadCode.remove(target.isGrid() ? mapping.apply(reported.kernel()) : reported.kernel());
        Signature signature = Signature.of(kernel, mapping.groupSize());
        requireFewBuffers(kernel, signature);
        Arithmetic arithmetic = target.isGrid() && Arithmetic.matters(kernel) ? measured.get() : Arithmetic.EXACT;
        byte[] code = code(kernel, signature, arithmetic);
        dump(signature, code);
        Pipeline pipeline = backend.load(code, signature);
        gate.run(() -> loaded.add(pipeline));
        log.write(
                Log.Topic.COMPILATION,
                Log.Level.BASIC,
                () -> "compiled " + signature.name() + " to " + code.length + " bytes of " + target.extension() + " in "
                        + (System.nanoTime() - start) / 1_000_000 + " ms");
        log.write(
                Log.Topic.COMPILATION,
                Log.Level.FULL,
                () -> target.isText() ? new String(code, StandardCharsets.UTF_8) : Printer.print(kernel.body()));
        return new Executable(pipeline, mapping, reported.failures(), () -> unload(pipeline));
    }

    private void unload(Pipeline pipeline) {
        gate.run(() -> {
            if (loaded.remove(pipeline)) {
                pipeline.close();
            }
        });
    }

    /** Closes every pipeline. A launch that the closing device has yet to turn away may still hold one. */
    public void close() {
        gate.run(() -> List.copyOf(loaded).forEach(this::unload));
    }

    private void requireFewBuffers(Kernel kernel, Signature signature) {
        int most = adapter.limits().maxBuffers();
        if (signature.buffers().size() > most) {
            long used = signature.buffers().stream()
                    .filter(buffer -> !buffer.equals(Buffer.FAULTS))
                    .count();
            throw new Diagnostic(
                            "The kernel uses " + used + " arrays: this device's limit is " + (most - 1),
                            kernel.site(),
                            "pack several arrays into one, or split the work into several launches.")
                    .toRefusal();
        }
    }

    private byte[] code(Kernel kernel, Signature signature, Arithmetic arithmetic) {
        if (disk == null) {
            return target.compile(kernel, signature, arithmetic);
        }
        String key = String.join(
                "\n",
                DiskCache.compilerVersion(),
                adapter.identity(),
                target.toString(),
                arithmetic.toString(),
                Printer.print(kernel, signature.groupSize()));
        byte[] code = disk.get(key);
        if (code == null) {
            code = target.compile(kernel, signature, arithmetic);
            disk.put(key, code);
        } else {
            log.write(Log.Topic.COMPILATION, Log.Level.BASIC, () -> "found " + signature.name() + " in the disk cache");
        }
        return code;
    }

    private void dump(Signature signature, byte[] code) {
        if (dump == null) {
            return;
        }
        String name = signature.name().replaceAll("[^A-Za-z0-9]+", "-");
        String prefix = "kernel-" + name.substring(Math.max(0, name.length() - 80));
        try {
            // The file gets its name only once it is whole, for tools that watch the folder.
            Path partial = Files.createTempFile(Files.createDirectories(dump), prefix, "");
            try (var out = new FileOutputStream(partial.toFile())) {
                out.write(code);
            }
            Files.move(partial, partial.resolveSibling(partial.getFileName() + "." + target.extension()));
        } catch (IOException e) {
            throw new SugarcubeException(
                    "Cannot write a kernel's code to " + dump + ": " + e + "\nFix: set dump to a writable folder.", e);
        }
    }
}

package dev.sugarcube.runtime.cache;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.Dump;
import dev.sugarcube.compiler.LoweredKernel;
import dev.sugarcube.compiler.PassRunner;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.print.Printer;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.groups.GridSlices;
import dev.sugarcube.compiler.lower.groups.GroupChecks;
import dev.sugarcube.compiler.lower.groups.LowerExchanges;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Assembler;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.watchdog.PacedBackend;
import dev.sugarcube.runtime.watchdog.SlicedPipeline;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a variant the rest of the way to a device's pipeline, through the disk cache. */
public final class Compiler {
    /** No driver tells what a pipeline takes. */
    private static final long PIPELINE_BYTES = 64 << 10;

    private static final long BYTES_PER_CODE_BYTE = 16;

    private final Adapter adapter;
    private final Backend backend;
    private final Target target;
    private final @Nullable Assembler assembler;
    private final DeviceLock lock;
    private final Log log;
    private final @Nullable DiskCache disk;
    private final @Nullable Dump dump;
    private final PassRunner passes;

    /** Guarded by the device's lock. */
    private final Set<Pipeline> loaded = Collections.newSetFromMap(new IdentityHashMap<>());

    public Compiler(Adapter adapter, Backend backend, DeviceLock lock, Config config, Log log) {
        this.adapter = adapter;
        this.backend = backend;
        this.target = backend.target();
        this.assembler = backend.assembler();
        this.lock = lock;
        this.log = log;
        this.disk = config.get(Key.CACHE) ? new DiskCache(config.get(Key.CACHE_DIRECTORY)) : null;
        this.dump = config.get(Key.DUMP)
                .map(folder -> new Dump(folder, config.get(Key.DUMP_FILES), backend.target(), config.get(Key.STRICT)))
                .orElse(null);
        this.passes = new PassRunner(config.get(Key.STRICT), PassRunner.Listener.NONE);
    }

    /** Whether a variant's code counts on something of the device's subgroups that nothing promises. */
    public boolean assumesSubgroups(Variant variant) {
        return !adapter.promisesSubgroups() && LowerExchanges.needsLanes(variant.kernel());
    }

    /** Compiles a variant. The device's arithmetic is asked for only if the code depends on it. */
    public Executable compile(Variant variant, Supplier<Arithmetic> measured) {
        return Headroom.withAmpleStack(() -> build(variant, measured));
    }

    private Executable build(Variant variant, Supplier<Arithmetic> measured) {
        long start = System.nanoTime();
        GroupChecks.requireSharedMemory(variant.kernel(), adapter.limits().sharedBytes());
        variant.requireRoom(target, adapter.localBytes());
        LoweredKernel lowered =
                passes.lower(target, variant.kernel(), variant.effects(), backend instanceof PacedBackend);
        GridSlices slices = lowered.slices();
        Kernel kernel = lowered.kernel();
        Signature signature = lowered.signature().sharing(variant.sharedBindings());
        requireFewBuffers(kernel, signature);
        Arithmetic arithmetic = variant.assuming(target.promisedArithmetic()
                .orElseGet(() -> target.isGrid() && Arithmetic.matters(kernel) ? measured.get() : Arithmetic.EXACT));
        byte[] code = code(kernel, signature, arithmetic);
        if (dump != null) {
            dump.write(variant, lowered, arithmetic, code);
        }
        Pipeline own = load(code, signature, kernel);
        Pipeline pipeline = slices == null ? own : new SlicedPipeline(own, signature, slices);
        lock.run(() -> loaded.add(pipeline));
        log.write(
                Log.Topic.COMPILATION,
                Log.Level.BASIC,
                () -> "compiled " + signature.name() + " to " + code.length + " bytes of " + target.extension() + " in "
                        + (System.nanoTime() - start) / 1_000_000 + " ms");
        log.write(
                Log.Topic.COMPILATION,
                Log.Level.FULL,
                () -> target.isText() ? new String(code, StandardCharsets.UTF_8) : Printer.print(kernel.body()));
        return new Executable(
                pipeline,
                lowered.mapping(),
                lowered.failures(),
                PIPELINE_BYTES + BYTES_PER_CODE_BYTE * code.length,
                variant.heapBytes(),
                () -> unload(pipeline));
    }

    private void unload(Pipeline pipeline) {
        lock.run(() -> {
            if (loaded.remove(pipeline)) {
                pipeline.close();
            }
        });
    }

    /** Closes every pipeline. A launch that the closing device has yet to turn away may still hold one. */
    public void close() {
        lock.run(() -> List.copyOf(loaded).forEach(this::unload));
    }

    private void requireFewBuffers(Kernel kernel, Signature signature) {
        int most = adapter.limits().maxBuffers();
        if (signature.bound().size() > most) {
            long used = signature.bound().stream()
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
            return emit(kernel, signature, arithmetic);
        }
        String key = String.join(
                "\n",
                DiskCache.compilerVersion(),
                adapter.identity(),
                target.toString(),
                arithmetic.toString(),
                kernel.shape().toString(),
                String.valueOf(kernel.buffersOverlap()),
                new TreeMap<>(signature.sharedBindings()).toString(),
                Printer.print(kernel, signature.groupSize()),
                assembler == null ? "" : signature.name() + Printer.printWithLines(kernel));
        byte[] code = disk.get(key);
        if (code == null) {
            code = emit(kernel, signature, arithmetic);
            disk.put(key, code);
        } else {
            log.write(Log.Topic.COMPILATION, Log.Level.BASIC, () -> "found " + signature.name() + " in the disk cache");
        }
        return code;
    }

    private byte[] emit(Kernel kernel, Signature signature, Arithmetic arithmetic) {
        return passes.compile(target, kernel, signature, arithmetic, assembler != null);
    }

    private Pipeline load(byte[] code, Signature signature, Kernel lowered) {
        if (assembler == null || disk == null) {
            return backend.tiered(backend.load(code, signature), lowered);
        }
        String key = String.join(
                "\n",
                "machine code",
                DiskCache.compilerVersion(),
                adapter.identity(),
                new String(code, StandardCharsets.ISO_8859_1));
        byte[] cached = disk.get(key);
        if (cached != null) {
            try {
                return assembler.load(code, cached, signature);
            } catch (DeviceLostException | DeviceMemoryException e) {
                throw e;
            } catch (SugarcubeException e) {
                // Drivers that give the same identity need not take each other's code.
                log.write(Log.Topic.COMPILATION, Log.Level.BASIC, () -> "cached machine code was refused: " + e);
            }
        }
        byte[] machineCode = assembler.assemble(code, signature);
        disk.put(key, machineCode);
        return assembler.load(code, machineCode, signature);
    }
}

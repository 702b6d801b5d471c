package dev.sugarcube.driver.wgpu;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.wgsl.ConstantsBlock;
import dev.sugarcube.driver.Struct;
import dev.sugarcube.driver.wgpu.ffi.Code;
import dev.sugarcube.driver.wgpu.ffi.Structs;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;

/** Makes pipelines, on any thread, and keeps the layouts that they share. */
final class Pipelines implements AutoCloseable {
    /** naga and the driver's compiler recurse into nested code, and overflowing a stack there kills the process. */
    private static final long COMPILER_STACK_BYTES = 64 << 20;

    private static final int MIN_CONSTANTS_BYTES = 64;

    private record Bindings(int buffers, int constantsBytes) {}

    private final WgpuDevice device;
    private final int constantsAlignment;
    private final Map<Bindings, Layout> layouts = new ConcurrentHashMap<>();

    Pipelines(WgpuDevice device, int constantsAlignment) {
        this.device = device;
        this.constantsAlignment = constantsAlignment;
    }

    WgpuPipeline load(byte[] code, Signature signature) {
        try {
            return CompletableFuture.supplyAsync(() -> compile(code, signature), Pipelines::runOnLargeStack)
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            throw e;
        }
    }

    private static void runOnLargeStack(Runnable task) {
        Thread.ofPlatform()
                .name("sugarcube-wgpu-compiler")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .stackSize(COMPILER_STACK_BYTES)
                .start(task);
    }

    private WgpuPipeline compile(byte[] code, Signature signature) {
        ConstantsBlock constants = new ConstantsBlock(signature);
        int bytes = Math.max(Integer.BYTES * constants.words(), Math.max(MIN_CONSTANTS_BYTES, constantsAlignment));
        Layout layout = layouts.computeIfAbsent(
                new Bindings(signature.bound().size(), Integer.highestOneBit(2 * bytes - 1)),
                bindings -> Layout.create(device, bindings.buffers(), bindings.constantsBytes()));
        String action = "compile " + signature.name();
        try (Arena arena = Arena.ofConfined()) {
            Struct.Instance source = Structs.SHADER_SOURCE_WGSL
                    .allocate(arena)
                    .set("chain.sType", Code.STYPE_SHADER_SOURCE_WGSL)
                    .setText("code", code, arena);
            Struct.Instance shader = Structs.SHADER_MODULE_DESCRIPTOR
                    .allocate(arena)
                    .label(signature.name(), arena)
                    .set("nextInChain", source.address());
            long module = device.create(action, Wgpu.CREATE_SHADER_MODULE, shader, Wgpu.SHADER_MODULE_RELEASE);
            try {
                Struct.Instance descriptor = Structs.COMPUTE_PIPELINE_DESCRIPTOR
                        .allocate(arena)
                        .label(signature.name(), arena)
                        .set("layout", layout.pipelineLayout())
                        .set("compute.module", module)
                        .setText("compute.entryPoint", "main".getBytes(StandardCharsets.UTF_8), arena);
                long handle =
                        device.create(action, Wgpu.CREATE_COMPUTE_PIPELINE, descriptor, Wgpu.COMPUTE_PIPELINE_RELEASE);
                return new WgpuPipeline(handle, layout, signature.bound(), constants);
            } finally {
                Wgpu.SHADER_MODULE_RELEASE.call(module);
            }
        }
    }

    @Override
    public void close() {
        layouts.values().forEach(Layout::release);
    }
}

package dev.sugarcube.driver.wgpu;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Host;
import dev.sugarcube.driver.Struct;
import dev.sugarcube.driver.wgpu.ffi.Callback;
import dev.sugarcube.driver.wgpu.ffi.Code;
import dev.sugarcube.driver.wgpu.ffi.Structs;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import dev.sugarcube.driver.wgpu.ffi.WgpuLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An instance over Vulkan, Metal and Direct3D 12, with its adapters. */
public final class WgpuInstance {
    /** naga names a storage class in every relaxed atomic, where it has no effect and newer layers object to it. */
    private static final String RELAXED_ATOMIC_RULE = "VUID-StandaloneSpirv-MemorySemantics-10871";

    private final long handle;
    private final Messages validation = new Messages();
    private final @Nullable Callback log;
    private final List<WgpuAdapter> adapters;

    WgpuInstance(boolean strict) {
        try (Arena arena = Arena.ofConfined()) {
            Struct.Instance extras = extras(strict, WgpuLibrary.shaderCompiler(), arena);
            handle = Wgpu.CREATE_INSTANCE.call(Structs.INSTANCE_DESCRIPTOR
                    .allocate(arena)
                    .set("nextInChain", extras.address())
                    .address());
            MemorySegment found =
                    arena.allocate(ValueLayout.JAVA_LONG, Wgpu.INSTANCE_ENUMERATE_ADAPTERS.call(handle, 0, 0));
            Wgpu.INSTANCE_ENUMERATE_ADAPTERS.call(handle, 0, found.address());
            adapters = Arrays.stream(found.toArray(ValueLayout.JAVA_LONG))
                    .mapToObj(adapter -> WgpuAdapter.of(handle, adapter, validation))
                    .sorted(Comparator.comparing(WgpuAdapter::kind))
                    .toList();
        }
        // The validation layers speak through wgpu's log. Before now it would also tell of drivers that are absent.
        log = strict ? new Callback(this::hear) : null;
        if (log != null) {
            Wgpu.SET_LOG_CALLBACK.call(Callback.Shape.LOGGED.stub(), log.id);
            Wgpu.SET_LOG_LEVEL.call(Code.LOG_LEVEL_ERROR.value);
        }
    }

    /** No memory budget: wgpu-native also takes it as the point to lose the device, and checks at every submission. */
    public static Struct.Instance extras(boolean strict, Optional<Path> shaderCompiler, Arena arena) {
        Struct.Instance extras = Structs.INSTANCE_EXTRAS
                .allocate(arena)
                .set("chain.sType", Code.STYPE_INSTANCE_EXTRAS)
                .set("backends", Code.INSTANCE_BACKEND_PRIMARY)
                .set("flags", flags(strict));
        // Direct3D 12 has longs and subgroups only with DXC. Asked for without its file, wgpu would drop that back end.
        shaderCompiler.ifPresent(file -> extras.set("dx12ShaderCompiler", Code.DX12_COMPILER_DXC)
                .set("dxcMaxShaderModel", Code.DXC_SHADER_MODEL_6_7)
                .setText("dxcPath", file.toString().getBytes(StandardCharsets.UTF_8), arena));
        return extras;
    }

    /** The log also repeats errors that have become exceptions already. */
    private void hear(Callback.Event logged) {
        if (logged.message().startsWith("VALIDATION") && !logged.message().contains(RELAXED_ATOMIC_RULE)) {
            validation.add(logged.message());
        }
    }

    /** Naming any flag turns off wgpu's handling of indirect counts, without which Direct3D 12 gives kernels none. */
    private static long flags(boolean strict) {
        return strict && !Host.CURRENT.isWindows()
                ? Code.flags(Code.INSTANCE_FLAG_DEBUG, Code.INSTANCE_FLAG_VALIDATION)
                : Code.INSTANCE_FLAG_DEFAULT.value;
    }

    List<Adapter> adapters() {
        List<Adapter> usable =
                List.copyOf(adapters.stream().filter(WgpuAdapter::runsKernels).toList());
        if (usable.isEmpty()) {
            throw new SugarcubeException("wgpu finds no Vulkan, Metal or Direct3D 12 device that can run kernels.\n"
                    + "Fix: install the GPU's driver and, on Linux, the Vulkan loader (libvulkan1 on Debian and Ubuntu)."
                    + WgpuLibrary.shaderCompiler()
                            .map(file -> " See that " + file + " is DXC 1.8.2502 or later, for this processor.")
                            .orElse(""));
        }
        return usable;
    }

    void release() {
        if (log != null) {
            Wgpu.SET_LOG_LEVEL.call(Code.LOG_LEVEL_OFF.value);
            log.close();
        }
        adapters.forEach(adapter -> Wgpu.ADAPTER_RELEASE.call(adapter.handle()));
        Wgpu.INSTANCE_RELEASE.call(handle);
    }
}

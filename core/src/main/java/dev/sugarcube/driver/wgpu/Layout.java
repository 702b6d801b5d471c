package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.Struct;
import dev.sugarcube.driver.wgpu.ffi.Code;
import dev.sugarcube.driver.wgpu.ffi.Structs;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.List;

/**
 * The bindings of all kernels with some number of buffers and size of constants: the buffers, then the constants. Those
 * have a dynamic offset, so that a bind group does not depend on their values.
 */
record Layout(int constantsBytes, long bindGroupLayout, long pipelineLayout) {
    /** The largest element. Without a minimum, wgpu checks the sizes again at every dispatch. */
    private static final int MIN_BUFFER_BYTES = 16;

    static Layout create(WgpuDevice device, int buffers, int constantsBytes) {
        try (Arena arena = Arena.ofConfined()) {
            List<Struct.Instance> entries = Structs.BIND_GROUP_LAYOUT_ENTRY.allocate(arena, buffers + 1);
            for (int i = 0; i < entries.size(); i++) {
                entries.get(i)
                        .set("binding", i)
                        .set("visibility", Code.SHADER_STAGE_COMPUTE)
                        .set("buffer.type", Code.BUFFER_BINDING_TYPE_STORAGE)
                        .set("buffer.minBindingSize", MIN_BUFFER_BYTES);
            }
            entries.getLast()
                    .set("buffer.type", Code.BUFFER_BINDING_TYPE_UNIFORM)
                    .set("buffer.hasDynamicOffset", 1)
                    .set("buffer.minBindingSize", constantsBytes);
            Struct.Instance bindings = Structs.BIND_GROUP_LAYOUT_DESCRIPTOR
                    .allocate(arena)
                    .label("Sugarcube bindings", arena)
                    .set("entryCount", entries.size())
                    .set("entries", entries.getFirst().address());
            long group = device.create(
                    "lay out a kernel's arguments",
                    Wgpu.CREATE_BIND_GROUP_LAYOUT,
                    bindings,
                    Wgpu.BIND_GROUP_LAYOUT_RELEASE);
            try {
                Struct.Instance groups = Structs.PIPELINE_LAYOUT_DESCRIPTOR
                        .allocate(arena)
                        .label("Sugarcube bindings", arena)
                        .set("bindGroupLayoutCount", 1)
                        .set(
                                "bindGroupLayouts",
                                arena.allocateFrom(ValueLayout.JAVA_LONG, group).address());
                return new Layout(
                        constantsBytes,
                        group,
                        device.create(
                                "lay out a kernel's arguments",
                                Wgpu.CREATE_PIPELINE_LAYOUT,
                                groups,
                                Wgpu.PIPELINE_LAYOUT_RELEASE));
            } catch (RuntimeException e) {
                Wgpu.BIND_GROUP_LAYOUT_RELEASE.call(group);
                throw e;
            }
        }
    }

    void release() {
        Wgpu.PIPELINE_LAYOUT_RELEASE.call(pipelineLayout);
        Wgpu.BIND_GROUP_LAYOUT_RELEASE.call(bindGroupLayout);
    }
}

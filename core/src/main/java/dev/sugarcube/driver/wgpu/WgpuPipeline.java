package dev.sugarcube.driver.wgpu;

import dev.sugarcube.compiler.emit.wgsl.ConstantsBlock;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import java.util.List;

/** A compute pipeline, with what it takes. */
record WgpuPipeline(long handle, Layout layout, List<Buffer> buffers, ConstantsBlock constants) implements Pipeline {
    @Override
    public void close() {
        Wgpu.COMPUTE_PIPELINE_RELEASE.call(handle);
    }
}

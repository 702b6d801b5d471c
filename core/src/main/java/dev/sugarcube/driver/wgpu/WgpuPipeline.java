package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.emit.wgsl.ConstantsBlock;
import dev.sugarcube.ir.Buffer;
import java.util.List;

/** A compute pipeline, with what it takes. */
record WgpuPipeline(long handle, Layout layout, List<Buffer> buffers, ConstantsBlock constants) implements Pipeline {
    @Override
    public void close() {
        Wgpu.COMPUTE_PIPELINE_RELEASE.call(handle);
    }
}

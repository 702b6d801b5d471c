package dev.sugarcube.compiler;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.lower.memory.StoreSlice;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds where a finished launch has stored in one buffer, by running its {@link StoreSlice} on the host. */
public final class StoreReplay {
    private final Buffer buffer;
    private final StoreSlice.Result slice;
    private @Nullable HostCode code;

    StoreReplay(Kernel kernel, Buffer buffer, Set<Buffer> params) {
        this.buffer = buffer;
        this.slice = StoreSlice.of(kernel, buffer, params);
    }

    /** Whether it finds every store, which it cannot where data decide them. */
    public boolean isComplete() {
        return slice.isComplete();
    }

    /** A launch's scalars, with zeros for those that make no difference here. */
    public long[] relevant(long[] scalars) {
        long[] kept = new long[scalars.length];
        System.arraycopy(scalars, 0, kept, 0, Scalar.FIRST_CAPTURED);
        slice.kernel().scalars().forEach(scalar -> kept[scalar.index()] = scalars[scalar.index()]);
        return kept;
    }

    public boolean reads(Buffer param) {
        return slice.kernel().buffers().contains(param);
    }

    /** Sets the bit of each element that the launch is sure to have stored to. */
    public synchronized void run(long[] scalars, Map<Buffer, Integer> params, int[] log) {
        if (slice.kernel().buffers().isEmpty()) {
            return;
        }
        code = code != null ? code : new HostCode(slice.kernel());
        int last = params.keySet().stream().mapToInt(Buffer::index).reduce(buffer.index(), Math::max);
        Object[] arrays = new Object[last + 1];
        params.forEach((param, value) -> arrays[param.index()] = new int[] {value});
        arrays[buffer.index()] = log;
        code.run(scalars, arrays);
    }
}

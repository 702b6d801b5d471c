package dev.sugarcube.testing;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.jvm.JvmKernel;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Span;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A kernel of the cpu driver. That needs typed Java arrays, so each run copies its buffers into some and back. */
final class FakePipeline extends FakeResource implements Pipeline {
    /** By the identity of the code. A pipeline of the cpu driver works on any of its devices. */
    private static final Map<Object, Pipeline> LOADED = new ConcurrentHashMap<>();

    final List<Buffer> buffers;
    private final Backend cpu;
    private final Pipeline kernel;
    private final byte[] code;
    private final Signature signature;
    private @Nullable JvmKernel forSlices;

    FakePipeline(FakeBackend backend, Backend cpu, byte[] code, Signature signature) {
        super(backend, "the pipeline of " + signature.name());
        this.buffers = signature.buffers();
        this.cpu = cpu;
        this.code = code;
        this.signature = signature;
        this.kernel = LOADED.computeIfAbsent(code, _ -> cpu.load(code, signature));
    }

    static MemorySegment bytesOf(Span span) {
        return ((FakeStorage) span.storage()).bytes.asSlice(span.offset(), span.bytes());
    }

    void run(Dispatch dispatch) {
        Groups groups = dispatch.groups();
        if (groups instanceof Groups.Indirect(Span span)) {
            int[] counts = bytesOf(span).toArray(ValueLayout.JAVA_INT);
            if (Arrays.stream(counts).anyMatch(count -> count < 0 || count > backend.limits.maxGroups())) {
                backend.calls.check(false, "indirect counts of " + Arrays.toString(counts));
                return;
            }
            groups = new Groups.Indirect(new Span(cpu.wrap(counts), 0, span.bytes()));
        }
        Map<Span, Object> copies = new HashMap<>();
        Span[] spans = new Span[buffers.isEmpty() ? 0 : buffers.getLast().index() + 1];
        Object[] arrays = new Object[spans.length];
        int[] starts = new int[spans.length];
        for (Buffer buffer : buffers) {
            Span span = dispatch.span(buffer);
            Span hull = withOverlaps(span, dispatch);
            Object copy = copies.computeIfAbsent(hull, _ -> copyOf(hull, buffer));
            spans[buffer.index()] = new Span(cpu.wrap(copy), span.offset() - hull.offset(), span.bytes());
            arrays[buffer.index()] = copy;
            starts[buffer.index()] =
                    (int) ((span.offset() - hull.offset()) / buffer.element().bytes());
        }
        FakeSlice slice = backend.watchdog == null ? null : FakeSlice.of(dispatch);
        if (slice == null) {
            cpu.await(cpu.submit(List.of(new Dispatch(kernel, dispatch.scalars(), spans, groups))), Duration.ZERO);
        } else {
            run(slice, dispatch, arrays, starts);
        }
        copies.forEach((hull, copy) -> bytesOf(hull).copyFrom(HostArrays.segmentOf(copy)));
    }

    /** The cpu driver's code has no grid, so each of a grid's groups stands for an equal share of what that code runs. */
    private void run(FakeSlice slice, Dispatch dispatch, Object[] arrays, int[] starts) {
        forSlices = forSlices != null ? forSlices : JvmKernel.load(code);
        long[] scalars = dispatch.scalars().clone();
        if (dispatch.groups() instanceof Groups.Indirect) {
            new Extent((int) slice.gridGroups() * signature.groupSize(), 1, slice.x(), slice.y()).writeTo(scalars);
        }
        long width = scalars[Scalar.WIDTH.index()] / (signature.isGrouped() ? signature.groupSize() : 1);
        long all = width * scalars[Scalar.HEIGHT.index()];
        for (long group : slice.groups().toArray()) {
            for (long at = all * group / slice.gridGroups(); at < all * (group + 1) / slice.gridGroups(); at++) {
                forSlices.run(scalars, arrays, starts, (int) (at % width), (int) (at % width) + 1, (int) (at / width));
            }
        }
    }

    private static Object copyOf(Span span, Buffer buffer) {
        int length = (int) (span.bytes() / buffer.element().bytes());
        Object copy = Array.newInstance(buffer.element().javaType(), length);
        HostArrays.segmentOf(copy).copyFrom(bytesOf(span));
        return copy;
    }

    /** Buffers that share bytes must share a copy. */
    private Span withOverlaps(Span span, Dispatch dispatch) {
        long end = span.offset() + span.bytes();
        for (Buffer buffer : buffers) {
            Span other = dispatch.span(buffer);
            long otherEnd = other.offset() + other.bytes();
            long start = Math.min(span.offset(), other.offset());
            Span hull = new Span(span.storage(), start, Math.max(end, otherEnd) - start);
            if (other.storage() == span.storage()
                    && other.offset() < end
                    && span.offset() < otherEnd
                    && !hull.equals(span)) {
                return withOverlaps(hull, dispatch);
            }
        }
        return span;
    }
}

package dev.sugarcube.driver.wgpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Adapters;
import dev.sugarcube.compiler.PassRunner;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.testing.Prerequisites;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A wgpu backend without the runtime above it, for tests that choose each command. */
final class Rig implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Buffer IN = new Buffer(1, Element.INT);
    private static final Buffer OUT = new Buffer(2, Element.INT);
    private static final Scalar OPERAND = new Scalar(Scalar.FIRST_CAPTURED, Type.I32);

    final WgpuBackend backend;
    final Counters counters;
    private final List<Storage> storages = new ArrayList<>();
    private final List<Pipeline> pipelines = new ArrayList<>();

    Rig() {
        this(firstAdapter());
    }

    Rig(Adapter adapter) {
        this((WgpuBackend) adapter.open());
    }

    Rig(WgpuBackend backend) {
        this.backend = backend;
        counters = backend.counters();
    }

    static Adapter firstAdapter() {
        Prerequisites.requireWgpuDevice();
        return Adapters.first("wgpu");
    }

    /** A kernel of one item, which applies the operation to the input's first int and an operand. */
    Pipeline kernel(BinaryOp op) {
        Builder ir = new Builder();
        Kernel kernel = new Kernel(
                Site.GENERATED,
                Shape.LINE,
                true,
                ir.region(() -> ir.store(OUT, Constant.of(0), ir.binary(op, ir.load(IN, Constant.of(0)), OPERAND))));
        Signature signature = Signature.of(kernel, 1);
        pipelines.add(backend.load(
                PassRunner.PLAIN.compile(backend.target(), kernel, signature, Arithmetic.EXACT, false), signature));
        return pipelines.getLast();
    }

    static Dispatch launch(Pipeline kernel, Span in, Span out, int operand) {
        return launch(kernel, in, out, operand, 1);
    }

    static Dispatch launch(Pipeline kernel, Span in, Span out, int operand, int groups) {
        long[] scalars = new long[OPERAND.index() + 1];
        scalars[OPERAND.index()] = operand;
        return new Dispatch(kernel, scalars, new Span[] {null, in, out}, new Groups.Counted(groups, 1, 1));
    }

    /** All of a new storage. Device storage reads as zeros. */
    Span allocate(Storage.Kind kind, long bytes) {
        storages.add(backend.allocate(kind, Element.INT, Math.ceilDiv(bytes, 256) * 256));
        return new Span(storages.getLast(), 0, bytes);
    }

    Span ints(int count) {
        return allocate(Storage.Kind.DEVICE, 4L * count);
    }

    void free(Span span) {
        storages.remove(span.storage());
        span.storage().close();
    }

    void run(Command... commands) {
        run(List.of(commands));
    }

    void run(List<? extends Command> commands) {
        assertThat(backend.await(backend.submit(List.copyOf(commands)), PATIENCE))
                .isTrue();
    }

    void write(Span target, byte[] bytes) {
        Span staging = allocate(Storage.Kind.UPLOAD, bytes.length);
        staging.host().copyFrom(MemorySegment.ofArray(bytes));
        run(new Copy(staging, target));
        free(staging);
    }

    byte[] read(Span source) {
        Span staging = allocate(Storage.Kind.DOWNLOAD, source.bytes());
        run(new Copy(source, staging));
        byte[] bytes = staging.host().toArray(ValueLayout.JAVA_BYTE);
        free(staging);
        return bytes;
    }

    int readInt(Span source) {
        return ByteBuffer.wrap(read(source)).order(ByteOrder.LITTLE_ENDIAN).getInt();
    }

    @Override
    public void close() {
        pipelines.forEach(Pipeline::close);
        storages.forEach(Storage::close);
        backend.close();
        assertThat(backend.takeMessages()).isEmpty();
    }
}

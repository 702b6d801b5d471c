package dev.sugarcube.driver.cpu;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.emit.jvm.JvmKernel;
import dev.sugarcube.compiler.emit.jvm.JvmTarget;
import dev.sugarcube.compiler.emit.jvm.jdk.HotSpot;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.config.Key.Vectors;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Command.Replay;
import dev.sugarcube.driver.Command.Resolve;
import dev.sugarcube.driver.Command.Stamp;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.driver.Timestamps;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Runs submissions one command at a time, on the thread that waits for them. The runtime sees to it that one does. */
final class CpuBackend implements Backend {
    /** Chunks of this many items keep whole vectors and cache lines to one core. */
    private static final int CHUNK_ITEMS = 64;

    private static final long LARGE_ITEMS = 1 << 16;

    private record CpuPipeline(JvmKernel kernel, Signature signature, Workers.History history) implements Pipeline {
        @Override
        public void close() {}
    }

    private final Workers workers;
    private final Vectors vectors;
    private final boolean hasTimestamps;
    private final Queue<List<Command>> submitted = new ConcurrentLinkedQueue<>();
    private long submittedTicket;
    private long completedTicket;

    /** The next command of the oldest submission, where a wait goes on after the heap has run out. */
    private int position;

    /** Kernels that run as plain Java never come here, so then only the host's clock can time them. */
    CpuBackend(Workers workers, Vectors vectors, boolean hasTimestamps) {
        this.vectors = vectors == Vectors.AUTO && !HotSpot.OPTIMISES ? Vectors.NEVER : vectors;
        this.hasTimestamps = hasTimestamps;
        this.workers = workers;
    }

    @Override
    public Target target() {
        return new JvmTarget();
    }

    @Override
    public Storage allocate(Storage.Kind kind, Element element, long bytes) {
        return HeapStorage.allocate(kind == Storage.Kind.DEVICE ? element : Element.LONG, bytes);
    }

    @Override
    public Storage wrap(Object array) {
        return new HeapStorage(array);
    }

    @Override
    public Pipeline load(byte[] code, Signature signature) {
        return new CpuPipeline(JvmKernel.load(code), signature, new Workers.History());
    }

    @Override
    public Pipeline tiered(Pipeline loaded, Kernel lowered) {
        if (vectors == Vectors.NEVER) {
            return loaded;
        }
        CpuPipeline scalar = (CpuPipeline) loaded;
        return new CpuPipeline(
                new TieredKernel(scalar.kernel(), new VectorTrial(lowered, vectors == Vectors.ALWAYS)),
                scalar.signature(),
                scalar.history());
    }

    @Override
    public long submit(List<Command> commands) {
        submitted.add(commands);
        return ++submittedTicket;
    }

    @Override
    public boolean mayHaveSubmittedSome() {
        return false;
    }

    /** Commands run one after another. */
    @Override
    public boolean needsBarriers() {
        return false;
    }

    @Override
    public @Nullable Timestamps timestamps() {
        return hasTimestamps ? new Timestamps(1, Integer.MAX_VALUE, false, HostQuerySet::new) : null;
    }

    @Override
    public boolean await(long ticket, Duration timeout) {
        for (; completedTicket < ticket; completedTicket++) {
            for (List<Command> commands = submitted.element(); position < commands.size(); position++) {
                run(commands.get(position));
            }
            submitted.remove();
            position = 0;
        }
        return true;
    }

    private void run(Command command) {
        switch (command) {
            case Dispatch dispatch -> dispatch(dispatch);
            case Copy(var from, var to) ->
                HostArrays.write(HostArrays.read(arrayOf(from), from.offset(), from.bytes()), arrayOf(to), to.offset());
            case Fill(var span, var word) -> HostArrays.fill(span.host(), word);
            case Stamp(var set, var slot) -> ((HostQuerySet) set).stamp(slot);
            case Resolve resolve ->
                ((HostQuerySet) resolve.set())
                        .resolve(resolve.first(), resolve.count(), resolve.to().host());
            case Replay _ -> throw new IllegalArgumentException("The cpu driver makes no recordings");
            case Barrier _ -> {}
        }
    }

    private static Object arrayOf(Span span) {
        return ((HeapStorage) span.storage()).array();
    }

    private void dispatch(Dispatch dispatch) {
        CpuPipeline pipeline = (CpuPipeline) dispatch.pipeline();
        Signature signature = pipeline.signature();
        int count = signature.buffers().isEmpty()
                ? 0
                : signature.buffers().getLast().index() + 1;
        Object[] arrays = new Object[count];
        int[] starts = new int[count];
        List<Buffer> retyped = new ArrayList<>();
        for (Buffer buffer : signature.buffers()) {
            Span span = dispatch.span(buffer);
            arrays[buffer.index()] = arrayOf(span);
            starts[buffer.index()] = (int) (span.offset() / buffer.element().bytes());
            if (arrays[buffer.index()].getClass().componentType()
                    != buffer.element().javaType()) {
                retyped.add(buffer);
            }
        }
        RetypedCopies standIns = retyped.isEmpty() ? null : new RetypedCopies(dispatch, retyped, arrays, starts);
        long[] scalars = dispatch.groups() instanceof Groups.Indirect(Span counts)
                ? withCounts(dispatch.scalars(), counts.host().toArray(ValueLayout.JAVA_INT), signature.groupSize())
                : dispatch.scalars();
        long height = scalars[Scalar.HEIGHT.index()];
        boolean isLarge = scalars[Scalar.WIDTH.index()] * height >= LARGE_ITEMS;
        long width = scalars[Scalar.WIDTH.index()] / (signature.isGrouped() ? signature.groupSize() : 1);
        PrivateCopies copies = signature.accumulations().isEmpty()
                ? null
                : new PrivateCopies(signature.accumulations(), dispatch, arrays, starts, workers.cores() - 1);
        int grain = Math.max(pipeline.kernel().grain(), isLarge && !signature.isGrouped() ? CHUNK_ITEMS : 1);
        workers.run(width * height, grain, isLarge, pipeline.history(), () -> {
            JvmKernel kernel = pipeline.kernel().fresh();
            PrivateCopies.Rows rows = copies != null
                    ? copies.bind(kernel)
                    : (from, to, row) -> kernel.run(scalars, arrays, starts, from, to, row);
            return (from, to) -> {
                for (long row = from / width; row * width < to; row++) {
                    long first = row * width;
                    rows.run((int) Math.max(0, from - first), (int) Math.min(width, to - first), (int) row);
                }
            };
        });
        if (copies != null) {
            copies.addUp();
        }
        if (standIns != null) {
            standIns.writeBack();
        }
    }

    private static long[] withCounts(long[] scalars, int[] counts, int groupSize) {
        long[] counted = scalars.clone();
        new Extent(counts[0] * counts[1] * counts[2] * groupSize, 1, counts[0], counts[1]).writeTo(counted);
        return counted;
    }

    @Override
    public void close() {
        workers.close();
    }
}

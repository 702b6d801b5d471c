package dev.sugarcube.testing;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.compiler.PassRunner;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.print.Printer;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.PassList;
import dev.sugarcube.compiler.lower.Passes;
import dev.sugarcube.config.Config;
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
import dev.sugarcube.driver.Limits;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.QuerySet;
import dev.sugarcube.driver.Recording;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.driver.Timestamps;
import dev.sugarcube.driver.cpu.CpuDriver;
import dev.sugarcube.testing.DriverCalls.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks each call against the contract of {@link Backend} and {@link Command}, and hands the work to a fake queue. */
final class FakeBackend implements Backend {
    /** Tests open hundreds of fake devices for the same few kernels. */
    private static final Map<String, byte[]> COMPILED = new ConcurrentHashMap<>();

    private record LimitedTarget(Target full, Set<Feature> features) implements Target {
        @Override
        public String extension() {
            return full.extension();
        }

        @Override
        public boolean isGrid() {
            return full.isGrid();
        }

        @Override
        public boolean hasWideAccess(Element element) {
            return full.hasWideAccess(element);
        }

        @Override
        public PassList passes() {
            return new PassList(full.passes().launch(), List.of(Passes.requireFeatures(features)));
        }

        @Override
        public byte[] emit(VerifiedKernel verified, Signature signature, PassContext context, boolean withLines) {
            Kernel kernel = verified.kernel();
            return COMPILED.computeIfAbsent(
                    Printer.print(kernel, signature.groupSize()),
                    _ -> PassRunner.PLAIN.compile(full, kernel, signature, context.arithmetic(), false));
        }
    }

    final Limits limits;
    final DriverCalls calls = new DriverCalls();
    final FakeQueue queue;
    final Set<FakeResource> live = ConcurrentHashMap.newKeySet();
    final Queue<String> messages = new ConcurrentLinkedQueue<>();
    List<Long> heaps = List.of();

    @Nullable
    FakeWatchdog watchdog;

    boolean prebuilds;
    boolean hasClock;
    boolean clockNeedsIdleDevice;
    private final Backend cpu;
    private final Target target;
    private final AtomicInteger waiters = new AtomicInteger();

    FakeBackend(Limits limits, Set<Feature> features, long seed, boolean lags) {
        this.limits = limits;
        this.queue = new FakeQueue(calls, seed, lags);
        this.cpu = new CpuDriver().adapters(Config.load(Map.of())).getFirst().open();
        this.target = new LimitedTarget(cpu.target(), features);
    }

    List<FakeStorage> liveStorages(Storage.Kind kind) {
        return live.stream()
                .filter(resource -> resource instanceof FakeStorage storage && storage.kind == kind)
                .map(FakeStorage.class::cast)
                .toList();
    }

    int live(Class<?> type) {
        return (int) live.stream().filter(type::isInstance).count();
    }

    @Override
    public Target target() {
        return target;
    }

    @Override
    public Storage allocate(Storage.Kind kind, Element element, long bytes) {
        return calls.exclusively("allocate", () -> {
            calls.check(bytes > 0 && bytes % 256 == 0 && bytes <= limits.maxStorageBytes(), "storage of " + bytes);
            calls.check(
                    kind != Storage.Kind.PINNED || limits.pinsHostMemory(), "pinned storage, of which there is none");
            calls.begin(Call.ALLOCATE);
            int heap = kind == Storage.Kind.DEVICE ? heapWithRoomFor(bytes) : 0;
            return new FakeStorage(this, kind, element, bytes, heap, calls.count(Call.ALLOCATE));
        });
    }

    private int heapWithRoomFor(long bytes) {
        long[] used = new long[heaps.size()];
        if (heaps.getFirst() < Long.MAX_VALUE) {
            liveStorages(Storage.Kind.DEVICE).forEach(storage -> used[storage.heap] += storage.bytes.byteSize());
        }
        return IntStream.range(0, heaps.size())
                .filter(heap -> bytes <= heaps.get(heap) - used[heap])
                .findFirst()
                .orElseThrow(() -> new DeviceMemoryException("no heap has room"));
    }

    @Override
    public Pipeline load(byte[] code, Signature signature) {
        calls.begin(Call.LOAD);
        calls.check(signature.groupSize() <= limits.maxGroupSize(), "a group that is too large");
        calls.check(signature.buffers().size() <= limits.maxBuffers(), "a kernel with too many buffers");
        return new FakePipeline(this, cpu, code, signature);
    }

    @Override
    public long submit(List<Command> commands) {
        return calls.exclusively("submit", () -> {
            List<FakeResource> used = new ArrayList<>();
            commands.forEach(command -> check(command, used));
            used.forEach(FakeResource::requireOpen);
            calls.begin(Call.SUBMIT);
            commands.forEach(this::checkStamps);
            if (watchdog != null) {
                watchdog.submitted(commands);
            }
            long ticket = queue.submit(List.copyOf(commands));
            used.forEach(resource -> resource.lastTicket = ticket);
            return ticket;
        });
    }

    @Override
    public boolean mayHaveSubmittedSome() {
        return false;
    }

    /** A real device waits for ever for a timestamp that nothing writes. */
    private void checkStamps(Command command) {
        if (command instanceof Stamp(FakeQuerySet set, var slot)) {
            set.submitted.set(slot);
        } else if (command instanceof Resolve resolve) {
            int unwritten = ((FakeQuerySet) resolve.set()).submitted.nextClearBit(resolve.first());
            calls.check(unwritten >= resolve.first() + resolve.count(), "a timestamp was resolved but never written");
        }
    }

    @Override
    public @Nullable Recording prebuild(List<Command> commands) {
        return calls.exclusively("prebuild", () -> {
            calls.begin(Call.PREBUILD);
            return prebuilds ? new FakeRecording(this, List.copyOf(commands)) : null;
        });
    }

    @Override
    public @Nullable Timestamps timestamps() {
        Supplier<QuerySet> newSet = () -> calls.exclusively("newSet", () -> {
            calls.begin(Call.QUERIES);
            return new FakeQuerySet(this);
        });
        return hasClock
                ? new Timestamps(FakeQueue.NANOS_PER_TICK, Integer.MAX_VALUE, clockNeedsIdleDevice, newSet)
                : null;
    }

    private void check(Command command, List<FakeResource> used) {
        switch (command) {
            case Barrier _ -> {}
            case Stamp(var set, var _) -> used.add((FakeQuerySet) set);
            case Resolve resolve -> {
                used.add((FakeQuerySet) resolve.set());
                calls.check(use(resolve.to(), used).kind == Storage.Kind.DOWNLOAD, "timestamps outside staging");
                calls.check(resolve.to().offset() % 256 == 0, "timestamps that are not aligned");
            }
            case Replay(var recording) -> {
                used.add((FakeRecording) recording);
                ((FakeRecording) recording).commands.forEach(recorded -> check(recorded, used));
            }
            case Fill(var span, var _) -> {
                calls.check(use(span, used).kind == Storage.Kind.DEVICE, "a clear of host memory");
                calls.check((span.offset() | span.bytes()) % 4 == 0, "a clear of part of a word");
            }
            case Copy(var from, var to) -> checkCopy(from, to, used);
            case Dispatch dispatch -> checkDispatch(dispatch, used);
        }
    }

    private void checkCopy(Span from, Span to, List<FakeResource> used) {
        Storage.Kind source = use(from, used).kind;
        Storage.Kind sink = use(to, used).kind;
        calls.check(from.bytes() == to.bytes() && from.bytes() > 0, "a copy that is empty or of two sizes");
        calls.check(
                source == Storage.Kind.DEVICE
                        ? sink != Storage.Kind.UPLOAD
                        : source != Storage.Kind.DOWNLOAD && sink == Storage.Kind.DEVICE,
                "a copy from " + source + " to " + sink);
        calls.check(
                from.storage() != to.storage() || Math.abs(from.offset() - to.offset()) >= from.bytes(),
                "a copy that overlaps");
        calls.check(
                (source != Storage.Kind.UPLOAD || from.offset() % 256 == 0)
                        && (sink != Storage.Kind.DOWNLOAD || to.offset() % 256 == 0),
                "staging that is not aligned");
    }

    private void checkDispatch(Dispatch dispatch, List<FakeResource> used) {
        FakePipeline pipeline = (FakePipeline) dispatch.pipeline();
        used.add(pipeline);
        FakeStorage counts = null;
        switch (dispatch.groups()) {
            case Groups.Indirect(Span span) -> counts = use(span, used);
            case Groups.Counted(int x, int y, int z) ->
                calls.check(
                        Math.min(x, Math.min(y, z)) > 0 && Math.max(x, Math.max(y, z)) <= limits.maxGroups(),
                        "a dispatch of " + dispatch.groups());
        }
        for (Buffer buffer : pipeline.buffers) {
            FakeStorage storage = use(dispatch.span(buffer), used);
            calls.check(storage.kind == Storage.Kind.DEVICE, "a buffer in host memory");
            calls.check(storage != counts, "a buffer in the storage of the counts");
            calls.check(!limits.typedStorage() || storage.element == buffer.element(), "a buffer of another element");
        }
    }

    private FakeStorage use(Span span, List<FakeResource> used) {
        FakeStorage storage = (FakeStorage) span.storage();
        calls.check(span.offset() >= 0 && span.offset() + span.bytes() <= storage.bytes.byteSize(), "a span outside");
        used.add(storage);
        return storage;
    }

    @Override
    public boolean await(long ticket, Duration timeout) {
        calls.check(waiters.incrementAndGet() == 1, "two waits at once");
        try {
            calls.begin(Call.AWAIT);
            return (watchdog == null || watchdog.await(ticket, timeout)) && queue.await(ticket, timeout);
        } finally {
            waiters.decrementAndGet();
        }
    }

    @Override
    public List<String> takeMessages() {
        return calls.exclusively("takeMessages", () -> {
            List<String> taken = List.copyOf(messages);
            messages.clear();
            return taken;
        });
    }

    @Override
    public void close() {
        calls.close();
        calls.check(waiters.get() == 0, "the device was closed during a wait");
        calls.check(live.isEmpty(), "the device was closed before " + live);
        cpu.close();
    }
}

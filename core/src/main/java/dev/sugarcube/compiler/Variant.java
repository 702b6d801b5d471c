package dev.sugarcube.compiler;

import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.analysis.ImpliedChecks;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.frontend.Program;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Failure;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.lower.Pass;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.PassList;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.arithmetic.FastMath;
import dev.sugarcube.compiler.lower.control.RemoveChecks;
import dev.sugarcube.compiler.lower.memory.RunPart;
import dev.sugarcube.compiler.lower.memory.StoreLog;
import dev.sugarcube.compiler.lower.updates.AtomicUpdates;
import dev.sugarcube.compiler.lower.watch.WatchAccesses;
import dev.sugarcube.compiler.lower.watch.WatchPlan;
import dev.sugarcube.compiler.sharing.Conflicts;
import dev.sugarcube.compiler.sharing.SharedAccess;
import dev.sugarcube.compiler.sharing.Verdict;
import dev.sugarcube.headroom.Headroom;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A program with a fixed set of its checks left in. It is the same for all devices, and compared by identity. */
public final class Variant {
    /** A CPU's thread holds the local arrays of a whole group at once. */
    private static final int CPU_GROUP_BYTES = 16 << 20;

    private final Kernel source;
    private final List<Pass> passes;
    private final Kernel kernel;
    private final List<Effect> effects;
    private final boolean canFail;

    private final boolean fastMath;

    private final Footprint footprint;
    private final Verdict verdict;
    private final boolean isInDoubt;
    private final @Nullable WatchPlan watchPlan;
    private volatile @Nullable Variant watched;
    private final Map<Verdict, Variant> underVerdicts = new ConcurrentHashMap<>();
    private final Map<Boolean, Variant> withoutLongAtomics = new ConcurrentHashMap<>();
    private final Map<Buffer, StoreReplay> replays = new ConcurrentHashMap<>();
    private final Map<List<Buffer>, Variant> withLogs = new ConcurrentHashMap<>();
    private final Map<List<Buffer>, Variant> inParts = new ConcurrentHashMap<>();
    private final Map<Map<Integer, Integer>, Variant> withBindings = new ConcurrentHashMap<>();
    private Map<Integer, Integer> sharedBindings = Map.of();

    Variant(Program program, Footprint footprint, Predicate<Fail> removed) {
        this(program.kernel(), passesOf(program, removed), program.allowsFastMath(), footprint, Verdict.SAFE, null);
    }

    private Variant(
            Kernel source,
            List<Pass> passes,
            boolean fastMath,
            Footprint footprint,
            Verdict verdict,
            @Nullable WatchPlan watchPlan) {
        this.watchPlan = watchPlan;
        this.isInDoubt = !verdict.watched().isEmpty();
        this.verdict = verdict;
        this.source = source;
        this.passes = passes;
        this.kernel = specialize(PassRunner.PLAIN);
        this.fastMath = fastMath;
        this.footprint = footprint;
        this.effects = Effect.of(kernel).stream()
                .filter(effect -> !effect.buffer().equals(Buffer.FAULTS))
                .toList();
        this.canFail = Regions.any(kernel.body(), Fail.class::isInstance);
    }

    private static List<Pass> passesOf(Program program, Predicate<Fail> removed) {
        // The predicate may hold a whole analysis, which the pass must not keep alive.
        // The passes before it make new statements, but keep the failure that each check has to itself.
        Set<Failure> absent = Collections.newSetFromMap(new IdentityHashMap<>());
        Regions.all(program.kernel().body(), Fail.class).stream()
                .filter(removed.or(ImpliedChecks.of(program.kernel())::contains))
                .forEach(fail -> absent.add(fail.failure()));
        Pass removeChecks =
                Pass.of("RemoveChecks", kernel -> RemoveChecks.apply(kernel, fail -> absent.contains(fail.failure())));
        return program.allowsFastMath()
                ? List.of(removeChecks, Pass.of("FastMath", FastMath::apply))
                : List.of(removeChecks);
    }

    /** Runs the passes that make this variant of the front end's kernel. They are the same for all targets. */
    Kernel specialize(PassRunner runner) {
        return specialize(runner, watchPlan);
    }

    private Kernel specialize(PassRunner runner, @Nullable WatchPlan plan) {
        Pass watch = Pass.of("WatchAccesses", code -> plan == null ? code : WatchAccesses.apply(plan));
        Pass atomicUpdates = Pass.of("AtomicUpdates", code -> AtomicUpdates.apply(code, verdict));
        return runner.run(
                PassList.concat(List.of(watch, atomicUpdates), passes), PassContext.of(source, Arithmetic.EXACT));
    }

    public Footprint footprint() {
        return footprint;
    }

    /** The same code for launches with that verdict on how their items share memory. */
    public Variant under(Verdict sharing) {
        return sharing.equals(verdict)
                ? this
                : underVerdicts.computeIfAbsent(
                        sharing, _ -> new Variant(source, passes, fastMath, footprint, sharing, null));
    }

    /** The same for a device without atomics on 64 bits, where the updates that need them stay plain and may be watched. */
    public Variant withoutLongAtomics(boolean watches) {
        return verdict.atomic().isEmpty()
                ? this
                : withoutLongAtomics.computeIfAbsent(
                        watches, _ -> under(AtomicUpdates.withoutLongAtomics(source, verdict, watches)));
    }

    public Verdict verdict() {
        return verdict;
    }

    /** Whether the verdict leaves a race for the launches to look for. */
    public boolean isInDoubt() {
        return isInDoubt;
    }

    /**
     * The same code with {@link WatchAccesses} on the memories that are in doubt.
     *
     * @param accesses those of the program's {@link Conflicts}
     * @param scalars how many the program has
     */
    public Variant watched(List<SharedAccess> accesses, int scalars) {
        Variant known = watched;
        return known != null ? known : Headroom.withAmpleStack(() -> makeWatched(accesses, scalars));
    }

    private synchronized Variant makeWatched(List<SharedAccess> accesses, int scalars) {
        Variant known = watched;
        if (known == null) {
            WatchPlan plan = new WatchPlan(source, accesses, verdict, scalars);
            known = new Variant(source, passes, fastMath, footprint, verdict, plan);
            watched = known;
        }
        return known;
    }

    /** Null unless this is a {@link #watched} variant. */
    public @Nullable WatchPlan watchPlan() {
        return watchPlan;
    }

    /** Takes the buffers that are parameters of ints, which are the same at every launch. */
    public StoreReplay storeReplay(Buffer buffer, Set<Buffer> params) {
        return replays.computeIfAbsent(
                buffer,
                _ -> new StoreReplay(watchPlan == null ? kernel : specialize(PassRunner.PLAIN, null), buffer, params));
    }

    /** The same code with a {@link StoreLog} of each of the buffers. The logs' effects follow the others, in that order. */
    public Variant withLogsOf(List<Buffer> buffers) {
        return withLogs.computeIfAbsent(buffers, _ -> {
            Map<Buffer, Buffer> logs = new HashMap<>();
            for (Buffer buffer : buffers) {
                logs.put(buffer, new Buffer(effects.getLast().buffer().index() + 1 + logs.size(), Element.INT));
            }
            Pass storeLog = Pass.of("StoreLog", code -> StoreLog.apply(code, logs));
            return new Variant(
                    source, PassList.concat(passes, List.of(storeLog)), fastMath, footprint, verdict, watchPlan);
        });
    }

    /** The same code for one part of a launch, with windows of the buffers. See {@link RunPart}. */
    public Variant inParts(List<Buffer> windowed) {
        return inParts.computeIfAbsent(windowed, _ -> {
            Pass runPart = Pass.of("RunPart", code -> RunPart.apply(code, windowed));
            return new Variant(
                    source, PassList.concat(passes, List.of(runPart)), fastMath, footprint, verdict, watchPlan);
        });
    }

    /** The same code, to be compiled with those {@linkplain Signature#sharedBindings bindings}. No other variant is made from it. */
    public Variant withSharedBindings(Map<Integer, Integer> bindings) {
        return withBindings.computeIfAbsent(bindings, _ -> {
            Variant variant =
                    Headroom.withAmpleStack(() -> new Variant(source, passes, fastMath, footprint, verdict, watchPlan));
            variant.sharedBindings = bindings;
            return variant;
        });
    }

    public Map<Integer, Integer> sharedBindings() {
        return sharedBindings;
    }

    /** About how much of the heap it keeps alive. */
    public long heapBytes() {
        return Program.heapBytes(source);
    }

    /** The front end's kernel, with every check. */
    public Kernel source() {
        return source;
    }

    public Kernel kernel() {
        return kernel;
    }

    public List<Effect> effects() {
        return effects;
    }

    public boolean canFail() {
        return canFail;
    }

    /** What the code may assume of a device that was measured so. */
    public Arithmetic assuming(Arithmetic measured) {
        return fastMath ? measured.underFastMath() : measured;
    }

    /** Refuses a program whose own arrays take more than the device allows an item. */
    public void requireRoom(Target target, int allowed) {
        int limit = !target.isGrid() && source.shape().isGrouped()
                ? Math.min(
                        allowed,
                        Integer.highestOneBit(CPU_GROUP_BYTES / source.shape().groupSize()))
                : allowed;
        long bytes = source.privateBytes();
        if (bytes > limit) {
            // An array is first written where it is made.
            Site largest = Regions.all(source.body(), Stmt.Store.class).stream()
                    .max(Comparator.comparingInt(
                            store -> store.memory() instanceof LocalArray array && array.isPrivate()
                                    ? array.length() * array.element().bytes()
                                    : 0))
                    .map(Stmt.Store::site)
                    .orElse(source.site());
            throw Refusal.tooLarge(
                            "The kernel's local arrays take " + bytes + " bytes for each item: the limit is "
                                    + limit / 1024 + " KiB on this device",
                            "reuse one local array, or allocate one large array outside the kernel and give each item a part.")
                    .at(largest)
                    .toRefusal();
        }
    }
}

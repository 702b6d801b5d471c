package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.capture.Captures;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Local;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The objects of one evaluation, which exist only at compile time, and the IR that takes their place. An operation on a
 * reference takes a {@link State} and returns the state after it, or null if no item gets past it.
 */
public final class Heap {
    /** One path of a fork, which returns the state at its end, or null if it has none. */
    public interface Branch {
        @Nullable
        State follow(State state, Ref ref);
    }

    public final Builder ir = new Builder();
    public final Budget budget = new Budget(ir);
    public final Captures captures;
    public final Constants constants;
    public final ValueObjects valueObjects;
    public final PackedArrays packed;
    public final FlatRecords flatRecords;
    public final RecordColumns recordColumns;
    final KeptRecords keptRecords;
    final LinkAccess links;
    final PublishedObjects published = new PublishedObjects(this);

    /** The classes that a {@code ClassProbe} has seen. */
    public final Set<Class<?>> probedClasses = new HashSet<>();

    private final Map<Integer, Stmt.Allocate> scratch = new HashMap<>();
    private int lastId;

    /** The last id before the body of the innermost loop or recursion, or negative outside all. */
    private int loopStart = -1;

    /** @param indexHints is told of each index that would be better as a constant */
    public Heap(DeviceViews views, SpeculationLog speculations, Consumer<Value> indexHints) {
        this.captures = new Captures(views, speculations, this::newId);
        this.constants = new Constants(captures, speculations, indexHints);
        this.valueObjects = new ValueObjects(this, speculations);
        this.packed = new PackedArrays(this, speculations);
        this.flatRecords = new FlatRecords(this);
        this.recordColumns = new RecordColumns(this, speculations);
        this.keptRecords = new KeptRecords(this, speculations);
        this.links = new LinkAccess(this);
    }

    public int newId() {
        return ++lastId;
    }

    /** Evaluates code that an item may run more than once. */
    public void repeatedly(Runnable body) {
        int outer = loopStart;
        loopStart = lastId;
        try {
            body.run();
        } finally {
            loopStart = outer;
        }
    }

    boolean isInLoop() {
        return loopStart >= 0;
    }

    boolean isOlderThanLoop(Ref ref) {
        return ref.id() <= loopStart;
    }

    public Instance create(State state, Kind kind, List<Operand> fields) {
        Instance instance = new Instance(newId(), kind);
        state.setFields(instance, fields);
        return instance;
    }

    public Instance createArray(State state, Class<?> type, List<Operand> elements) {
        return create(state, new Kind.ReferenceArray(type, elements.size()), elements);
    }

    public Instance createString(State state, String text) {
        return create(state, new Kind.Formatted(FormatString.of(text)), List.of());
    }

    /** The shared array of a length that all accumulators use in passing. */
    public Local tileScratch(int length) {
        Stmt.Allocate allocate = scratch.computeIfAbsent(
                length, _ -> new Stmt.Allocate(LocalArray.ofTile(Type.I32, length, true), ir.site()));
        ir.add(allocate);
        return new Local(newId(), int[].class, allocate.array());
    }

    /** Follows a branch for each object that the reference may be, and merges them. A null fails. */
    public @Nullable State dereference(State state, Operand reference, Branch branch) {
        Operand object = Checks.nonNull(ir, state, reference);
        return object == null ? null : forEachOption(state, object, branch);
    }

    /** Like {@link #dereference}, with a branch for null too. */
    public @Nullable State forEachOption(State state, Operand reference, Branch branch) {
        if (reference instanceof Ref only) {
            return branch.follow(state, only);
        }
        List<Ref> options = reference.options();
        Site site = ir.site();
        return MergePoint.of(this, merge -> {
            for (int i = 0; i < options.size() && ir.isReachable(); i++) {
                Ref option = options.get(i);
                budget.step(site);
                ir.when(i == options.size() - 1 ? Constant.TRUE : Choices.is(ir, reference, option), () -> {
                    State copy = state.copy();
                    copy.assume(reference, Set.of(option));
                    merge.arrive(branch.follow(copy, option));
                });
            }
        });
    }
}

package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.compiler.frontend.capture.Captures;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.heap.MergePoint;
import dev.sugarcube.compiler.frontend.heap.ValueObjects;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Choice;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Failure;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** What all parts of one partial evaluation share: the IR under construction, the captures and the limits. */
public final class Evaluation {
    private static final int MAX_INSTRUCTIONS = 400_000;
    private static final int MAX_CALL_DEPTH = 100;

    /** One path of a fork, which returns the state at its end, or null if it has none. */
    public interface Path {
        @Nullable
        State follow(State state, Ref ref);
    }

    private record Merge(List<Value> incoming, List<Stmt> body) {}

    public final Builder ir = new Builder();
    public final Captures captures;
    public final ValueObjects copies;
    public final Unrolling unrolling = new Unrolling();

    /** The shared arrays that all accumulators use in passing, by length. */
    public final Map<Integer, Stmt.Allocate> tileScratch = new HashMap<>();

    private final SpeculationLog lessons;
    private final Map<Temp, Merge> merges = new HashMap<>();
    private int lastId;
    private int instructions;
    private int callDepth;

    /** Whether the code at hand can only end in a {@code throw}, so that what its text cannot show is a question mark. */
    public boolean throwing;

    /** While {@link #throwing}, the outermost method that has no other way left. */
    @Nullable
    JavaMethod thrower;

    /** Whether the kernel's floats may give up Java's bits for speed. */
    public boolean fastMath;

    /** That of the innermost loop round the code at hand. */
    LoopSummary loopMemory = new LoopSummary();

    public Shape shape = Shape.LINE;

    /** The first line that was evaluated. */
    public @Nullable Site entry;

    public Evaluation(DeviceViews views, SpeculationLog lessons) {
        this.lessons = lessons;
        this.captures = new Captures(views, lessons, () -> ++lastId);
        this.copies = new ValueObjects(this, lessons);
    }

    public int newId() {
        return ++lastId;
    }

    /** Moves on to an instruction. */
    public void step(Site site) {
        entry = entry == null ? site : entry;
        ir.at(site);
        if (++instructions > MAX_INSTRUCTIONS) {
            throw Refusal.tooLarge(
                    "The kernel has over " + MAX_INSTRUCTIONS
                            + " instructions once its calls are inlined and its loops unrolled",
                    "replace recursion and repeated calls by loops, remove an @Unroll, or split the work into several launches.");
        }
    }

    void enterCall(JavaMethod method) {
        captures.inlined(method);
        if (++callDepth > MAX_CALL_DEPTH) {
            throw Refusal.tooLarge(
                    "A kernel cannot use recursion that does not end at compile time: calls of " + method
                            + " nest over " + MAX_CALL_DEPTH + " deep",
                    "rewrite the recursion as a loop, with a local array as its stack if it needs one; or, if a captured"
                            + " number decides its depth, mark that @Comptime.");
        }
    }

    /** Whether no text that the method makes on its way to a {@code throw} is known to be printed. */
    boolean throwsSilently(JavaMethod method) {
        return !lessons.printingBeforeThrow.contains(method);
    }

    /** Starts the evaluation again if a text that is printed here may have been cut short. */
    public void requireFullTexts() {
        if (throwing && thrower != null) {
            SpeculationLog.learn(lessons.printingBeforeThrow, thrower);
        }
    }

    void leaveCall() {
        callDepth--;
    }

    public Instance instance(State state, Class<?> type, Object shape, List<Operand> fields) {
        Instance instance = new Instance(newId(), type, shape);
        state.setFields(instance, fields);
        return instance;
    }

    public static Value valueOrSelector(Operand operand) {
        return operand instanceof Primitive(var value) ? value : Operand.selector(operand);
    }

    /** The inverse of {@link #valueOrSelector}: with no options, the value is a primitive. */
    public static Operand operand(Value value, Set<Ref> options) {
        return switch (options.size()) {
            case 0 -> new Primitive(value);
            case 1 -> options.iterator().next();
            default -> new Choice(value, List.copyOf(options));
        };
    }

    /** The answer for whichever reference the operand turns out to be. */
    public Value ask(Operand reference, Function<Ref, Value> question) {
        List<Ref> options = reference.options();
        Value answer = question.apply(options.getFirst());
        for (Ref option : options.subList(1, options.size())) {
            answer = ir.select(is(reference, option), question.apply(option), answer);
        }
        return answer;
    }

    /** Like {@link #ask}, where the answers may be references. */
    public Operand choose(Operand reference, Function<Ref, Operand> question) {
        if (reference instanceof Ref only) {
            return question.apply(only);
        }
        Set<Ref> options = new LinkedHashSet<>();
        reference.options().forEach(ref -> options.addAll(question.apply(ref).options()));
        return operand(ask(reference, ref -> valueOrSelector(question.apply(ref))), options);
    }

    /** One of two numbers, or one of two references. */
    public Operand either(Value test, Operand ifTrue, Operand ifFalse) {
        if (test instanceof Constant known) {
            return known.bits() != 0 ? ifTrue : ifFalse;
        }
        Set<Ref> options = new LinkedHashSet<>(ifFalse.options());
        options.addAll(ifTrue.options());
        return operand(ir.select(test, valueOrSelector(ifTrue), valueOrSelector(ifFalse)), options);
    }

    /** Pushes the reference without the options that fail the cast. Returns null if no item gets past it. */
    @Nullable
    State cast(State state, Operand reference, Class<?> type) {
        Set<Ref> passing = new LinkedHashSet<>(reference.options());
        passing.removeIf(ref -> !(ref instanceof Null) && !ref.isInstanceOf(type));
        Value fails = ask(reference, ref -> Constant.of(!passing.contains(ref)));
        if (!failWhen(fails, "The object cannot be cast to " + type.getTypeName(), "test it with instanceof first.")) {
            return null;
        }
        state.push(operand(Operand.selector(reference), passing));
        return state;
    }

    /** Fails where the reference is null. Returns its other options, or null if no item gets past. */
    public @Nullable Operand requireNonNull(State state, Operand reference) {
        if (!reference.options().contains(new Null())) {
            return reference;
        }
        if (!failWhen(
                is(reference, new Null()),
                "A reference is null",
                "give every reference that the kernel uses a value.")) {
            return null;
        }
        Set<Ref> objects = new LinkedHashSet<>(reference.options());
        objects.remove(new Null());
        state.assume(reference, objects);
        return operand(Operand.selector(reference), objects);
    }

    /** Follows a path for each reference that the operand may be, and joins them. A null fails. */
    public @Nullable State dereference(State state, Operand reference, Path path) {
        Operand object = requireNonNull(state, reference);
        return object == null ? null : forEachOption(state, object, path);
    }

    /** Like {@link #dereference}, with a path for null too. */
    public @Nullable State forEachOption(State state, Operand reference, Path path) {
        List<Ref> options = reference.options();
        return fork(state, options.size(), i -> is(reference, options.get(i)), (copy, i) -> {
            copy.assume(reference, Set.of(options.get(i)));
            return path.follow(copy, options.get(i));
        });
    }

    /** Follows the first of several paths whose test holds. The last one is taken untested. */
    @Nullable
    State fork(State state, int count, IntFunction<Value> test, BiFunction<State, Integer, @Nullable State> path) {
        if (count == 1) {
            return path.apply(state, 0);
        }
        Site site = ir.site();
        return MergePoint.of(this, join -> {
            for (int i = 0; i < count && ir.isReachable(); i++) {
                int taken = i;
                step(site);
                ir.when(
                        i == count - 1 ? Constant.TRUE : test.apply(i),
                        () -> join.arrive(path.apply(state.copy(), taken)));
            }
        });
    }

    public Value is(Operand reference, Ref option) {
        return ir.compare(Relation.EQUAL, Operand.selector(reference), Constant.of(option.id()));
    }

    /** Ends the item with a failure, and so returns no state. */
    public @Nullable State fail(FormatString message, List<Value> values, String fix) {
        ir.add(new Fail(new Failure(message.fragments(), message.formats(), ir.site(), fix, false), values));
        return null;
    }

    /** Fails where the test holds, and returns whether any item can get past. */
    public boolean failWhen(Value test, String message, String fix) {
        ir.when(test, () -> fail(FormatString.of(message), List.of(), fix));
        return ir.isReachable();
    }

    /** Like {@link #failWhen}, for a check that an unchecked launch goes without. */
    public boolean check(Value fails, FormatString message, List<Value> values, String fix) {
        Failure failure = new Failure(message.fragments(), message.formats(), ir.site(), fix, true);
        ir.when(fails, () -> ir.add(new Fail(failure, values)));
        return ir.isReachable();
    }

    /** Insists on what {@link Comptime} promises of a parameter or a variable. */
    void demandComptime(State state, Operand operand) {
        demandComptime(state, operand, new HashSet<>());
    }

    private void demandComptime(State state, Operand operand, Set<Instance> seen) {
        if (operand instanceof Captured captured) {
            SpeculationLog.learn(lessons.constants, captured.path());
        } else if (operand instanceof Instance made) {
            if (seen.add(made)) {
                state.fields(made).forEach(field -> demandComptime(state, field, seen));
            }
        } else if (demandConstant(valueOrSelector(operand)) == null) {
            throw new Refusal(
                    "A @Comptime parameter or variable gets a value that is known only as the kernel runs",
                    "compute it from constants and captured values, mark the loop that counts it @Unroll, or remove"
                            + " @Comptime.");
        }
    }

    public void recordMerge(Temp result, List<Value> incoming, List<Stmt> body) {
        merges.put(result, new Merge(incoming, body));
    }

    /**
     * The value as a constant, or null if it can differ between items. If only captured numbers keep it from being a
     * constant, the evaluation starts again with those as constants.
     */
    public @Nullable Constant demandConstant(Value demanded) {
        if (demanded instanceof Constant constant) {
            return constant;
        }
        Set<Value> seen = new HashSet<>();
        Set<Scalar> scalars = new HashSet<>();
        Deque<Value> unvisited = new ArrayDeque<>(List.of(demanded));
        while (!unvisited.isEmpty()) {
            Value value = unvisited.pop();
            Expr definition = value.definition();
            Merge merge = merges.get(value);
            if (!seen.add(value) || value instanceof Constant) {
                continue;
            }
            if (value instanceof Scalar scalar) {
                scalars.add(scalar);
            } else if (definition != null && definition.isPure() && !(definition instanceof Position)) {
                unvisited.addAll(definition.operands());
            } else if (merge != null) {
                unvisited.addAll(merge.incoming());
                Regions.all(merge.body(), If.class).forEach(branch -> unvisited.add(branch.test()));
            } else {
                return null;
            }
        }
        captures.restartWithConstants(scalars);
        return null;
    }
}

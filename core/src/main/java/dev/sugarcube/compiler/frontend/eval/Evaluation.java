package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.Comptime;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.intrinsics.Evaluator;
import dev.sugarcube.compiler.frontend.intrinsics.Intrinsic;
import dev.sugarcube.compiler.frontend.intrinsics.IntrinsicTable;
import dev.sugarcube.compiler.frontend.intrinsics.Invocation;
import dev.sugarcube.compiler.frontend.intrinsics.ThrowPath;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Choice;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.routines.values.Lanes;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One partial evaluation of a kernel or a routine. It decides what each call runs: an intrinsic, a lambda or bytecode. */
public final class Evaluation implements Evaluator {
    private static final int MAX_NESTING = 60;

    final Unrolling unrolling = new Unrolling();
    final Links links = new Links();

    /** That of the innermost loop round the code at hand. */
    LoopSummary loopSummary = new LoopSummary(0);

    final Deferral deferral;

    private final Heap heap;
    private final ThrowPath throwPath;
    private final SpeculationLog speculations;
    private final Shape shape;
    private final boolean allowsFastMath;
    private final Set<Class<?>> inlinedClasses = new HashSet<>();
    private final Set<JavaMethod> inlinedMethods = new HashSet<>();
    private final CallChain chain;
    private final InliningCosts costs;
    private final LocalArray stack;

    /** The one whose procedures are being evaluated, if any. */
    private @Nullable Recursion recursion;

    private BiFunction<JavaMethod, List<Operand>, @Nullable Subroutine> keptCalls = (_, _) -> null;

    public Evaluation(DeviceViews views, SpeculationLog speculations, Shape shape, boolean allowsFastMath) {
        this.heap = new Heap(views, speculations, unrolling::wantConstant);
        this.throwPath = new ThrowPath(speculations);
        this.speculations = speculations;
        this.chain = new CallChain(heap.captures, speculations);
        this.costs = new InliningCosts(heap.budget);
        this.stack = new LocalArray(Type.I32, speculations.stackBytes / Integer.BYTES);
        this.deferral = new Deferral(this);
        this.shape = shape;
        this.allowsFastMath = allowsFastMath;
    }

    /** Returns what lets the evaluation go on from here, after a refusal has cut short the code that follows. */
    Runnable checkpoint() {
        Runnable budget = heap.budget.checkpoint();
        Site site = heap.ir.site();
        ThrowPath.Position position = throwPath.position();
        LoopSummary summary = loopSummary;
        int depth = chain.depth();
        return () -> {
            budget.run();
            heap.ir.at(site);
            throwPath.moveTo(position);
            loopSummary = summary;
            chain.leaveTo(depth);
        };
    }

    public Set<Class<?>> inlinedClasses() {
        return inlinedClasses;
    }

    @Override
    public Heap heap() {
        return heap;
    }

    @Override
    public Shape shape() {
        return shape;
    }

    @Override
    public boolean allowsFastMath() {
        return allowsFastMath;
    }

    @Override
    public SpeculationLog speculations() {
        return speculations;
    }

    @Override
    public ThrowPath throwPath() {
        return throwPath;
    }

    @Override
    public @Nullable State callVirtual(State state, JavaMethod resolved, List<Operand> arguments) {
        JavaMethod common = arguments.getFirst() instanceof Choice choice ? commonTarget(choice, resolved) : null;
        if (common != null) {
            return call(state, common, arguments);
        }
        return heap.dereference(state, arguments.getFirst(), (path, receiver) -> {
            List<Operand> bound = new ArrayList<>(arguments);
            bound.set(0, receiver);
            Intrinsic intrinsic = IntrinsicTable.forReceiver(receiver, resolved);
            if (intrinsic != null) {
                return intrinsic.evaluate(new Invocation(this, path, resolved, bound));
            }
            JavaMethod selected = links.select(receiver, resolved);
            return selected.is(Modifier.ABSTRACT)
                    ? LambdaCalls.invoke(this, path, receiver, selected, bound.subList(1, bound.size()))
                    : call(path, selected, bound);
        });
    }

    /** The method that all of a reference's options run, if one copy of it can serve them all. */
    private static @Nullable JavaMethod commonTarget(Choice receiver, JavaMethod resolved) {
        Set<JavaMethod> targets = new HashSet<>();
        for (Ref option : receiver.options()) {
            if (option instanceof Null || IntrinsicTable.forReceiver(option, resolved) != null) {
                return null;
            }
            targets.add(option.select(resolved));
        }
        JavaMethod target = targets.iterator().next();
        // The API's objects hold sizes and layouts, and streams their stages, which must stay constants.
        boolean needsOneReceiver = IntrinsicTable.needsOneReceiver(target)
                || target.owner().getPackage() == Comptime.class.getPackage()
                || target.owner().getPackage() == Lanes.class.getPackage()
                || target.owner().getPackage() == Stream.class.getPackage();
        return targets.size() > 1 || needsOneReceiver || target.is(Modifier.ABSTRACT) ? null : target;
    }

    @Override
    public @Nullable State call(State state, JavaMethod method, List<Operand> arguments) {
        Intrinsic intrinsic = links.intrinsicFor(method);
        if (intrinsic != null) {
            return intrinsic.evaluate(new Invocation(this, state, method, arguments));
        }
        Subroutine kept = keptCalls.apply(method, arguments);
        if (kept == null) {
            return inline(state, method, arguments);
        }
        List<Value> values = arguments.stream().map(Operand::value).toList();
        state.push(new Operand.Primitive(heap.ir.call(kept, values).getFirst()));
        return state;
    }

    /** For a routine: takes the function of numbers, if any, that is called in place of a method with such arguments. */
    public void keepCalls(BiFunction<JavaMethod, List<Operand>, @Nullable Subroutine> callees) {
        keptCalls = callees;
    }

    @Override
    public @Nullable State inline(State state, JavaMethod method, List<Operand> arguments) {
        if (method.is(Modifier.SYNCHRONIZED) && (method.is(Modifier.STATIC) || !isOwnLock(arguments.getFirst()))) {
            throw Refusal.synchronization("call the synchronized method " + method);
        }
        if (!inlinedMethods.contains(method)) {
            requireInlinable(method);
            if (method.is(Modifier.STATIC) || method.name().equals(ConstantDescs.INIT_NAME)) {
                Linker.initialize(method.owner());
            }
            heap.captures.inlined(method);
            inlinedClasses.add(method.owner());
            inlinedMethods.add(method);
        }
        if (!chain.staysCall(method)) {
            return evaluateBody(state, method, arguments);
        }
        if (recursion != null) {
            return recursion.call(state, method, arguments);
        }
        recursion = new Recursion(this, state, arguments);
        try {
            return recursion.run(state, method, arguments);
        } finally {
            recursion = null;
        }
    }

    @Nullable
    State evaluateBody(State state, JavaMethod method, List<Operand> arguments) {
        int depth = chain.depth();
        chain.enter(method, arguments, loopSummary.depth);
        costs.enter(method, depth, shape.isGrouped() && arguments.stream().anyMatch(Evaluation::mayHoldItem));
        State after = MethodEvaluator.evaluate(this, state, method, arguments);
        costs.leave(depth);
        chain.leaveTo(depth);
        return after;
    }

    /** A guess: any object that the kernel has made, but a record, may be the group's item or lead to it. */
    private static boolean mayHoldItem(Operand value) {
        return value instanceof Operand.Instance object && !object.type().isRecord();
    }

    boolean isInRecursion() {
        return recursion != null;
    }

    /** The memory that the kernel's recursions use in turn. */
    public LocalArray stack() {
        return stack;
    }

    /** Takes an evaluation that has grown too large. Returns whether another, which inlines less recursion, may do better. */
    public boolean markRecursion() {
        return chain.markRecursion();
    }

    /** The same for one that calls the methods which have taken most. */
    public boolean markLargeMethods() {
        return chain.markLarge(costs.toBlame());
    }

    boolean hasLargeMethods() {
        return chain.hasLargeMethods();
    }

    /** Takes the finished code, and starts again if inlined recursion nests it more deeply than every device allows. */
    public void limitNesting(List<Stmt> body) {
        if (chain.hasRecursed() && nesting(body) > MAX_NESTING && chain.markDeepRecursion()) {
            throw new SpeculationLog.Restart();
        }
    }

    private static int nesting(List<Stmt> region) {
        int deepest = 0;
        for (Stmt stmt : region) {
            for (List<Stmt> inner : stmt.regions()) {
                deepest = Math.max(deepest, 1 + nesting(inner));
            }
        }
        return deepest;
    }

    /** No other item can reach an object that this one has made, so its lock is always free. The JVM shares some boxes. */
    static boolean isOwnLock(Operand lock) {
        return lock.options().stream()
                .allMatch(ref -> ref instanceof Operand.Instance(var _, Kind.Plain(var type)) && !JdkTypes.isBox(type));
    }

    private static void requireInlinable(JavaMethod method) {
        if (method.is(Modifier.NATIVE | Modifier.ABSTRACT)) {
            throw Refusal.needsJvm(method.toString());
        }
        if (!method.structure().isReducible()) {
            throw new Refusal(
                    "A kernel cannot call " + method + ", which has a loop with two entries",
                    "use the class as the Java compiler wrote it, not obfuscated or transformed.");
        }
    }
}

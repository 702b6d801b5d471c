package dev.sugarcube.compiler.frontend;

import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Kernel2D;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.frontend.capture.CapturePlan;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.classfile.Jvmti;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.heap.LocalArrays;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.ir.verify.Verifier;
import dev.sugarcube.headroom.Headroom;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns kernel objects into programs, and remembers them for as long as their classes live.
 *
 * @param <T> what the caller makes of each program
 */
public final class Programs<T> {
    static {
        Jvmti.connectInBackground();
    }

    /** A program with the arguments of one launch. */
    public record Bound<T>(T program, Arguments arguments) {}

    private record Entry<T>(Shape shape, CapturePlan plan, T program) {
        @Nullable
        Arguments read(Object kernel, Shape wanted) {
            return (!wanted.isGrouped()
                            ? shape.dimensions() == wanted.dimensions() && !shape.isGrouped()
                            : shape.equals(wanted))
                    ? plan.read(kernel)
                    : null;
        }
    }

    private static final class Entries<T> extends ClassValue<List<Entry<T>>> {
        @Override
        protected List<Entry<T>> computeValue(Class<?> type) {
            return new CopyOnWriteArrayList<>();
        }
    }

    private static final class Counters extends ClassValue<Recompilations> {
        @Override
        protected Recompilations computeValue(Class<?> type) {
            return new Recompilations(type);
        }
    }

    private final DeviceViews views;
    private final Function<Program, T> prepare;
    private final Entries<T> entriesByClass = new Entries<>();

    private final ClassValue<Recompilations> recompilations = new Counters();

    /** Null if these are the programs under fast math themselves. */
    private final @Nullable Programs<T> fastTwin;

    public Programs(DeviceViews views, Function<Program, T> prepare) {
        this(views, prepare, new Programs<>(views, prepare, null));
    }

    private Programs(DeviceViews views, Function<Program, T> prepare, @Nullable Programs<T> fastTwin) {
        this.views = views;
        this.prepare = prepare;
        this.fastTwin = fastTwin;
    }

    /** The programs that the same kernels make under fast math. */
    public Programs<T> withFastMath() {
        return fastTwin == null ? this : fastTwin;
    }

    /** Reads the arguments of a kernel object, compiling it if no earlier program fits them. */
    public Bound<T> bind(Object kernel, Shape shape) {
        List<Entry<T>> entries = entriesByClass.get(kernel.getClass());
        for (int attempt = 0; attempt < Recompilations.MAX_VERSIONS; attempt++) {
            for (Entry<T> entry : entries) {
                Arguments arguments = entry.read(kernel, shape);
                if (arguments != null && entry.plan().hasCurrentCode()) {
                    return new Bound<>(entry.program(), arguments);
                } else if (arguments != null) {
                    entries.removeIf(other -> !other.plan().hasCurrentCode());
                    recompilations.remove(kernel.getClass());
                }
            }
            // No lock is held here: reading a static field can run a class's initializer, which may launch kernels.
            SpeculationLog speculations = new SpeculationLog();
            entries.forEach(
                    entry -> speculations.changingArrays.addAll(entry.plan().changedTables()));
            add(entries, compile(kernel, shape, speculations), kernel);
        }
        throw new SugarcubeException("What the kernel captures keeps changing while it is compiled.\n"
                + "Fix: do not let another thread assign the fields that a kernel reads during its launch.");
    }

    private void add(List<Entry<T>> entries, Program program, Object kernel) {
        Shape shape = program.kernel().shape();
        Entry<T> entry = new Entry<>(shape, program.plan(), prepare.apply(program));
        synchronized (this) {
            // Threads that start together must end up with one program, so that they share its pipelines.
            if (entries.stream().noneMatch(other -> other.read(kernel, shape) != null)) {
                if (!isExpected(entries, kernel)) {
                    recompilations.get(kernel.getClass()).count(program.kernel().site(), () -> misfit(entries, kernel));
                }
                entries.addFirst(entry);
            }
            if (entries.size() > Recompilations.MAX_VERSIONS) {
                entries.removeLast();
            }
        }
    }

    /** A helper that is given many lambdas must compile each. That is no waste, as long as all are remembered. */
    private boolean isExpected(List<Entry<T>> entries, Object kernel) {
        return !entries.isEmpty()
                && entries.size() < Recompilations.MAX_VERSIONS
                && entries.stream().allMatch(entry -> entry.plan().expectsAnotherClass(kernel));
    }

    private String misfit(List<Entry<T>> entries, Object kernel) {
        return Objects.requireNonNullElse(entries.getFirst().plan().misfit(kernel), "its groups have another size");
    }

    private Program compile(Object kernel, Shape shape, SpeculationLog speculations) {
        while (true) {
            Evaluation evaluation = new Evaluation(views, speculations, shape, fastTwin == null);
            evaluation.ir().at(new Site(new StackTraceElement(kernel.getClass().getName(), "run", null, -1), null));
            try {
                return evaluate(evaluation, kernel, shape);
            } catch (SpeculationLog.Restart _) {
                // The log now rules out the guess that failed.
            } catch (Refusal refusal) {
                throw refusal.at(evaluation.ir().site()).toRefusal();
            } catch (LinkageError e) {
                throw new Diagnostic(
                                "The kernel uses a class that cannot be loaded or initialized: "
                                        + (e instanceof ExceptionInInitializerError && e.getCause() != null
                                                ? e.getCause()
                                                : e),
                                evaluation.ir().site(),
                                "correct that class's static initializer, or put what it needs on the class path.")
                        .toRefusal();
            } catch (StackOverflowError _) {
                throw tooDeep(evaluation.ir().site());
            }
        }
    }

    /**
     * The refusal of a kernel that the compiler's recursion cannot follow on the calling thread's stack.
     *
     * @throws StackOverflowError if the caller has left so little that the kernel is not to blame
     */
    public static KernelCompileException tooDeep(Site site) {
        Headroom.requireAmpleStack();
        return new Diagnostic(
                        "The kernel's calls, branches or recursion nest too deeply to compile",
                        site,
                        "replace recursion by a loop, or launch from a thread with a larger stack (-Xss).")
                .toRefusal();
    }

    private static Program evaluate(Evaluation evaluation, Object object, Shape shape) {
        Builder ir = evaluation.ir();
        Heap heap = evaluation.heap();
        List<Stmt> body = ir.region(() -> {
            State state = State.empty();
            Operand root = heap.captures.root(object);
            Operand column = new Primitive(ir.position(Coordinate.COLUMN));
            if (shape.isGrouped()) {
                Operand item = heap.create(state, new Kind.Plain(Item.class), List.of());
                String descriptor = "(" + Item.class.descriptorString() + ")V";
                evaluation.callVirtual(state, Linker.resolve(GridKernel.class, "run", descriptor), List.of(root, item));
            } else if (shape.dimensions() == 1) {
                evaluation.callVirtual(state, Linker.resolve(Kernel1D.class, "run", "(I)V"), List.of(root, column));
            } else {
                Operand row = new Primitive(ir.position(Coordinate.ROW));
                evaluation.callVirtual(
                        state, Linker.resolve(Kernel2D.class, "run", "(II)V"), List.of(root, column, row));
            }
        });
        Kernel kernel = new Kernel(Objects.requireNonNullElse(heap.budget.firstSite(), ir.site()), shape, false, body);
        ir.at(kernel.site());
        requireFewPrivateBytes(kernel);
        boolean overlaps = heap.captures.arrays.settleOverlaps(Effect.of(kernel));
        Kernel verified = Verifier.verify(new Kernel(kernel.site(), shape, overlaps, body))
                .kernel();
        return new Program(verified, heap.captures.plan(), evaluation.allowsFastMath());
    }

    private static void requireFewPrivateBytes(Kernel kernel) {
        long bytes = 0;
        for (LocalArray array : kernel.localArrays()) {
            bytes += array.isPrivate() ? (long) array.length() * array.element().bytes() : 0;
        }
        if (bytes > LocalArrays.MAX_BYTES) {
            throw Refusal.tooLarge(
                    "The kernel's local arrays take " + bytes + " bytes for each item: the limit is 12 KiB",
                    "reuse one local array, or allocate one large array outside the kernel and give each item a part.");
        }
    }
}

package dev.sugarcube.compiler.frontend;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.frontend.capture.CapturePlan;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.classfile.Jvmti;
import dev.sugarcube.compiler.ir.Shape;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The cache of programs: the versions of each kernel class, kept for as long as that class lives.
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
            add(entries, Translator.translate(kernel, shape, fastTwin == null, views, speculations), kernel);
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
}

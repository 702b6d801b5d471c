package dev.sugarcube.compiler.frontend;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.Versions.Version;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.classfile.Jvmti;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.headroom.Headroom;
import java.util.List;
import java.util.Objects;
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

    private static final int MAX_ATTEMPTS = 64;

    private static final class ByClass<T> extends ClassValue<Versions<T>> {
        private final long maxBytes;

        ByClass(long maxBytes) {
            this.maxBytes = maxBytes;
        }

        @Override
        protected Versions<T> computeValue(Class<?> type) {
            return new Versions<>(maxBytes);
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
    private final ByClass<T> versionsByClass;

    private final ClassValue<Recompilations> recompilations = new Counters();

    /** Null if these are the programs under fast math themselves. */
    private final @Nullable Programs<T> fastTwin;

    public Programs(DeviceViews views, Function<Program, T> prepare) {
        this(views, prepare, Program.HEAP_BUDGET);
    }

    /** Takes how much of the heap the versions of one kernel may fill. */
    Programs(DeviceViews views, Function<Program, T> prepare, long maxBytes) {
        this(views, prepare, maxBytes, new Programs<>(views, prepare, maxBytes, null));
    }

    private Programs(DeviceViews views, Function<Program, T> prepare, long maxBytes, @Nullable Programs<T> fastTwin) {
        this.versionsByClass = new ByClass<>(maxBytes);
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
        return bind(kernel, shape, views);
    }

    public DeviceViews views() {
        return views;
    }

    /** The same with views that also know of kept data. */
    public Bound<T> bind(Object kernel, Shape shape, DeviceViews views) {
        Versions<T> versions = versionsByClass.get(kernel.getClass());
        Bound<T> found = versions.find(kernel, shape, views);
        return found != null ? found : search(versions, kernel, shape, views);
    }

    /** The same if that takes no search and no compiling; else null. */
    public @Nullable Bound<T> find(Object kernel, Shape shape, DeviceViews views) {
        return versionsByClass.get(kernel.getClass()).find(kernel, shape, views);
    }

    private Bound<T> search(Versions<T> versions, Object kernel, Shape shape, DeviceViews views) {
        Headroom.requireStack();
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            for (Version<T> version : versions.all()) {
                Arguments arguments = version.read(kernel, shape, views);
                if (arguments != null && version.plan.hasCurrentCode()) {
                    versions.noteUse(version);
                    versions.file(version, kernel, shape, views);
                    return new Bound<>(version.program, arguments);
                } else if (arguments != null) {
                    versions.removeIf(other -> !other.plan.hasCurrentCode());
                    recompilations.remove(kernel.getClass());
                }
            }
            // No lock is held here: reading a static field can run a class's initializer, which may launch kernels.
            SpeculationLog speculations = new SpeculationLog();
            versions.all().forEach(version -> speculations.changingArrays.addAll(version.plan.changedTables()));
            versions.all().stream()
                    .limit(Program.MIN_KEPT)
                    .forEach(version -> version.plan.advise(speculations, kernel, views));
            add(versions, Translator.translate(kernel, shape, fastTwin == null, views, speculations), kernel, views);
        }
        throw new SugarcubeException("What the kernel captures keeps changing while it is compiled.\n"
                + "Fix: do not let another thread assign the fields that a kernel reads during its launch.");
    }

    private void add(Versions<T> versions, Program program, Object kernel, DeviceViews views) {
        Version<T> version = new Version<>(program, prepare.apply(program));
        synchronized (this) {
            List<Version<T>> others = versions.all();
            // Threads that start together must end up with one program, so that they share its pipelines.
            if (others.stream().noneMatch(other -> other.read(kernel, version.shape, views) != null)) {
                // A helper that is given many lambdas must compile each. That is no waste, as long as all are
                // remembered.
                if (versions.hasForgotten() || !differsInClasses(others, kernel, views)) {
                    recompilations
                            .get(kernel.getClass())
                            .count(
                                    program.kernel().site(),
                                    versions.hasForgotten(),
                                    () -> misfit(others, kernel, views));
                }
                // Each would cost later launches a pass over their data.
                List<Version<T>> narrower = others.stream()
                        .filter(other -> other.takes(version.shape) && version.plan.widens(other.plan, kernel, views))
                        .toList();
                if (!narrower.isEmpty()) {
                    versions.removeIf(narrower::contains);
                }
                versions.add(version);
            }
        }
    }

    private boolean differsInClasses(List<Version<T>> others, Object kernel, DeviceViews views) {
        return !others.isEmpty()
                && others.stream()
                        .limit(Program.MIN_KEPT)
                        .allMatch(other -> other.plan.expectsAnotherClass(kernel, views));
    }

    private String misfit(List<Version<T>> others, Object kernel, DeviceViews views) {
        return Objects.requireNonNullElse(others.getFirst().plan.misfit(kernel, views), "its groups have another size");
    }
}

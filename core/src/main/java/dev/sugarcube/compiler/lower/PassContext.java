package dev.sugarcube.compiler.lower;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.analysis.Collective;
import dev.sugarcube.compiler.ir.Failure;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.arithmetic.FastMath;
import dev.sugarcube.compiler.lower.control.ReportFaults;
import dev.sugarcube.compiler.lower.groups.GridMapping;
import dev.sugarcube.compiler.lower.groups.GridSlices;
import dev.sugarcube.compiler.lower.groups.GroupScratch;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the passes of one stage of a {@link PassList} know besides the kernel, and what they leave for the host. */
public final class PassContext {
    private final Kernel source;
    private final Arithmetic arithmetic;
    private final @Nullable GridMapping mapping;
    private final boolean sliced;

    final GroupScratch scratch = new GroupScratch();
    private Map<Integer, Integer> sharedBindings = Map.of();
    private @Nullable Boolean hasCollectives;
    private List<Failure> failures = List.of();
    private @Nullable GridSlices slices;

    private PassContext(Kernel source, Arithmetic arithmetic, @Nullable GridMapping mapping, boolean sliced) {
        this.source = source;
        this.arithmetic = arithmetic;
        this.mapping = mapping;
        this.sliced = sliced;
    }

    /** For the launch stage. It takes whether the device cuts launches into slices, to stay within a watchdog's limit. */
    public static PassContext forLaunch(Kernel item, GridMapping mapping, boolean sliced) {
        return new PassContext(item, Arithmetic.EXACT, mapping, sliced);
    }

    /** For any other passes. */
    public static PassContext of(Kernel source, Arithmetic arithmetic) {
        return new PassContext(source, arithmetic, null, false);
    }

    /** For the code stage of a kernel whose buffers share bindings, as its signature says. */
    public static PassContext of(Kernel source, Arithmetic arithmetic, Map<Integer, Integer> sharedBindings) {
        PassContext context = of(source, arithmetic);
        context.sharedBindings = sharedBindings;
        return context;
    }

    public Map<Integer, Integer> sharedBindings() {
        return sharedBindings;
    }

    /** The kernel that the stage began with. */
    public Kernel source() {
        return source;
    }

    public Arithmetic arithmetic() {
        return arithmetic;
    }

    /** Whether fast math covers the whole kernel, so that a driver may fuse and round as it likes. */
    public boolean takesAnyRounding() {
        return arithmetic.fastMath() && FastMath.takesAnyRounding(source);
    }

    /** The failures that the code can report, by their number in the fault record. */
    public List<Failure> failures() {
        return failures;
    }

    /** How the host slices a launch, if it does. It takes the kernel as it is before slicing. */
    public @Nullable GridSlices slices(Kernel whole) {
        if (sliced && slices == null) {
            slices = new GridSlices(source, whole);
        }
        return slices;
    }

    GridMapping mapping() {
        return requireNonNull(mapping, "only the launch stage has a mapping");
    }

    boolean hasCollectives() {
        if (hasCollectives == null) {
            hasCollectives = source.shape().isGrouped() && Collective.isIn(source.body());
        }
        return hasCollectives;
    }

    Kernel keepFailures(ReportFaults.Result result) {
        failures = result.failures();
        return result.kernel();
    }
}

package dev.sugarcube.compiler;

import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.analysis.Ranges;
import dev.sugarcube.compiler.frontend.Program;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.lower.control.DeadCode;
import dev.sugarcube.compiler.lower.groups.GroupChecks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the variant of a program for each launch. The first launch's sizes prove some checks needless, and they are
 * left out for as long as later launches prove them too. Any other launch takes the variant with every check, so no
 * sequence of values compiles a program more than twice.
 */
public final class Specializer {
    private static final int REMEMBERED_LAUNCHES = 8;

    /** The values of the {@link #relevant} scalars at an earlier launch, and what was chosen for them. */
    @SuppressWarnings("ArrayRecordComponent") // These are never compared.
    private record Verdict(long[] values, Variant variant) {}

    private final Program program;
    private final Footprint footprint;
    private final List<Effect> effects;
    private final Kernel checks;
    private final int[] relevant;
    private volatile List<Verdict> recent = List.of();
    private List<Fail> assumedAbsent = List.of();
    private @Nullable Variant proven;
    private @Nullable Variant general;
    private volatile @Nullable Variant unchecked;

    public Specializer(Program program) {
        GroupChecks.requireUniformCollectives(program.kernel());
        this.program = program;
        this.footprint = new Footprint(program.kernelWithNotes());
        this.effects = Effect.of(program.kernel());
        this.checks = DeadCode.keepFailures(program.kernel());
        Stream<Scalar> used = (program.mayRace() ? program.kernel() : checks).scalars().stream();
        this.relevant = Stream.concat(
                        program.kernel().shape().counts() == Shape.Counts.AXES
                                ? Stream.of(Scalar.WIDTH, Scalar.GRID_FIRST, Scalar.GRID_SECOND)
                                : Stream.of(Scalar.WIDTH, Scalar.HEIGHT),
                        used)
                .filter(scalar -> scalar.type().isInteger())
                .mapToInt(Scalar::index)
                .toArray();
    }

    /** The code with all its checks, which is the same whatever the launches have been. */
    public Kernel kernel() {
        return program.kernel();
    }

    public Footprint footprint() {
        return footprint;
    }

    /** Those of the code with all its checks, which has every access that the source has. */
    public List<Effect> effects() {
        return effects;
    }

    /** The variant for a launch that is not empty. Throws if its items obviously race. */
    public Variant select(long[] scalars, boolean checked) {
        Variant variant = recall(scalars);
        variant = variant != null ? variant : analyse(scalars);
        if (checked) {
            return variant;
        }
        Variant bare = unchecked;
        return bare != null ? bare : makeUnchecked();
    }

    private @Nullable Variant recall(long[] scalars) {
        for (Verdict verdict : recent) {
            int i = 0;
            while (i < relevant.length && verdict.values[i] == scalars[relevant[i]]) {
                i++;
            }
            if (i == relevant.length) {
                return verdict.variant;
            }
        }
        return null;
    }

    private synchronized Variant analyse(long[] scalars) {
        program.refuseRaces(scalars);
        Ranges ranges = Ranges.ofLaunch(checks, scalars);
        if (proven == null) {
            List<Fail> absent = Regions.all(checks.body(), Fail.class).stream()
                    .filter(fail -> !ranges.mayReach(fail))
                    .toList();
            proven = new Variant(program, footprint, fail -> !ranges.mayReach(fail));
            assumedAbsent = absent;
        }
        Variant chosen = proven;
        if (assumedAbsent.stream().anyMatch(ranges::mayReach)) {
            general = general != null ? general : new Variant(program, footprint, _ -> false);
            chosen = general;
        }
        long[] values = new long[relevant.length];
        Arrays.setAll(values, i -> scalars[relevant[i]]);
        List<Verdict> latest = new ArrayList<>(recent.subList(0, Math.min(recent.size(), REMEMBERED_LAUNCHES - 1)));
        latest.addFirst(new Verdict(values, chosen));
        recent = latest;
        return chosen;
    }

    private synchronized Variant makeUnchecked() {
        Variant bare = unchecked;
        if (bare == null) {
            bare = new Variant(program, footprint, fail -> fail.failure().optional());
            unchecked = bare;
        }
        return bare;
    }
}

package dev.sugarcube.compiler;

import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.frontend.Program;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.lower.groups.GroupChecks;
import dev.sugarcube.compiler.sharing.Conflicts;
import dev.sugarcube.headroom.Headroom;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the variant of a program for each launch. The first launch's sizes prove some checks needless, and they are
 * left out for as long as later launches prove them too. Any other launch takes the variant with every check, so no
 * sequence of values compiles a program more than twice.
 */
public final class Specializer {
    /** The variant without the checks that the proofs are about. */
    private record Proven(CheckProofs proofs, Variant variant) {}

    private final Program program;
    private final Footprint footprint;
    private final List<Effect> effects;
    private final Conflicts conflicts;
    private volatile @Nullable Proven proven;
    private volatile @Nullable Variant general;
    private volatile @Nullable Variant unchecked;
    private volatile @Nullable List<Effect> liveEffects;

    public Specializer(Program program) {
        GroupChecks.requireUniformCollectives(program.kernel());
        this.program = program;
        this.footprint = new Footprint(program.kernelWithNotes());
        this.effects = Effect.of(program.kernel());
        this.conflicts = new Conflicts(program);
    }

    /** The effects without the loads whose results are dropped. */
    public List<Effect> liveEffects() {
        List<Effect> known = liveEffects;
        if (known == null) {
            known = Headroom.withAmpleStack(() -> Effect.of(DeadCode.remove(program.kernel())));
            liveEffects = known;
        }
        return known;
    }

    /** The code with all its checks, which is the same whatever the launches have been. */
    public Kernel kernel() {
        return program.kernel();
    }

    public Conflicts conflicts() {
        return conflicts;
    }

    public Footprint footprint() {
        return footprint;
    }

    public Set<Class<?>> probedClasses() {
        return program.probedClasses();
    }

    /** Those of the code with all its checks, which has every access that the source has. */
    public List<Effect> effects() {
        return effects;
    }

    /** The variant for a launch that is not empty. */
    public Variant select(long[] scalars, boolean checked) {
        if (!checked) {
            Variant bare = unchecked;
            return bare != null ? bare : makeUnchecked();
        }
        Proven first = proven;
        first = first != null ? first : prove(scalars);
        if (first.proofs.hold(scalars)) {
            return first.variant;
        }
        Variant all = general;
        return all != null ? all : makeGeneral();
    }

    private synchronized Proven prove(long[] scalars) {
        Proven first = proven;
        if (first == null) {
            CheckProofs proofs = new CheckProofs(program.kernel(), scalars);
            first = new Proven(proofs, new Variant(program, footprint, proofs::isNeedless));
            proven = first;
        }
        return first;
    }

    private synchronized Variant makeGeneral() {
        Variant all = general;
        if (all == null) {
            all = new Variant(program, footprint, _ -> false);
            general = all;
        }
        return all;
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

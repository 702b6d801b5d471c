package dev.sugarcube.compiler;

import dev.sugarcube.compiler.analysis.Ranges;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.build.DeadCode;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** The checks that a program's first launch proves needless, and the test of whether another launch does so too. */
final class CheckProofs {
    private final Set<Fail> needed = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<Fail> needless = Collections.newSetFromMap(new IdentityHashMap<>());
    private final long[] first;
    private final int[] relevant;
    private final Proofs proofs;

    /** Takes a launch that is not empty. */
    CheckProofs(Kernel kernel, long[] scalars) {
        Kernel checks = DeadCode.keepFailures(kernel);
        this.first = scalars.clone();
        this.relevant = Ranges.scalarsOf(checks);
        this.proofs = new Proofs(later -> Ranges.ruleOut(checks, later, needless));
        Ranges ranges = Ranges.ofLaunch(checks, scalars);
        Regions.all(checks.body(), Fail.class).forEach(fail -> (ranges.mayReach(fail) ? needed : needless).add(fail));
    }

    boolean isNeedless(Fail check) {
        return !needed.contains(check);
    }

    /** Whether those checks are needless in this launch too. Only a true answer is a proof. */
    boolean hold(long[] scalars) {
        return needless.isEmpty() || isLikeFirst(scalars) || proofs.hold(scalars);
    }

    private boolean isLikeFirst(long[] scalars) {
        for (int index : relevant) {
            if (scalars[index] != first[index]) {
                return false;
            }
        }
        return true;
    }
}

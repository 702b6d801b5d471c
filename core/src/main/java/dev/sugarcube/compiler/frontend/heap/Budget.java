package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import org.jspecify.annotations.Nullable;

/** Counts the steps of an evaluation, so that inlining and unrolling come to an end. */
public final class Budget {
    private static final int MAX_INSTRUCTIONS = 400_000;

    private final Builder ir;
    private int instructions;
    private @Nullable Site firstSite;

    Budget(Builder ir) {
        this.ir = ir;
    }

    /** Moves on to an instruction. */
    public void step(Site site) {
        firstSite = firstSite == null ? site : firstSite;
        ir.at(site);
        if (++instructions > MAX_INSTRUCTIONS) {
            throw Refusal.tooLarge(
                    "The kernel has over " + MAX_INSTRUCTIONS
                            + " instructions once its calls are inlined and its loops unrolled",
                    "replace repeated calls by loops, remove an @Unroll, or split the work into several launches.");
        }
    }

    public int spent() {
        return instructions;
    }

    public boolean isSpent() {
        return instructions > MAX_INSTRUCTIONS;
    }

    /** Returns what takes back the steps that follow. */
    public Runnable checkpoint() {
        int counted = instructions;
        return () -> instructions = counted;
    }

    /** The first line that was evaluated. */
    public @Nullable Site firstSite() {
        return firstSite;
    }
}

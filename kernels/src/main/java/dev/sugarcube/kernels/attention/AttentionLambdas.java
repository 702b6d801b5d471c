package dev.sugarcube.kernels.attention;

import dev.sugarcube.IntArray;
import dev.sugarcube.KernelEffects;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.MaskReliance;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.ElementType;
import java.util.List;

/** Asks the compiler what the user's lambdas do, and refuses those that would race with the call. */
record AttentionLambdas(Launcher on, Arguments arguments, List<Parameters.Named> outputs) {
    /** Gives the heads with what their mask relies on. */
    Heads check(Heads heads) {
        if (!heads.rules().hasLambdas() || heads.lines() == 0 || heads.capacity() == 0) {
            return heads;
        }
        try (Scratch scratch = new Scratch(on)) {
            Probe probe = new Probe(heads, scratch.ints(1), scratch.ints(1));
            if (heads.rules().changesScores()) {
                requireHarmless("the score's function", on.effectsOf(1, 1, (_, _) -> probe.score()));
            }
            if (!heads.rules().hasMask()) {
                return heads;
            }
            KernelEffects effects = on.effectsOf(1, 1, (_, _) -> probe.mask());
            requireHarmless("the mask", effects);
            return heads.with(new MaskReliance(effects.mayDependOn(probe.batch), effects.mayDependOn(probe.head)));
        }
    }

    private void requireHarmless(String name, KernelEffects effects) {
        LambdaChecks checks = new LambdaChecks(on, arguments);
        outputs.forEach(output -> checks.requireHarmless(name, effects, output.name(), output.tensor()));
    }

    /** Kernel code that is never run. It calls the lambdas with any arguments that they could get. */
    private record Probe(Heads heads, IntArray batch, IntArray head) {
        void mask() {
            if (!sight().passes(any(heads.queries().rows()), any(heads.capacity()))) {
                throw new IllegalStateException();
            }
        }

        void score() {
            float score = LambdaChecks.unknown(ElementType.floats());
            int query = any(heads.queries().rows());
            sight().changed(score, query, any(heads.capacity()));
            sight().slope(score, query, any(heads.capacity()));
        }

        private Sight sight() {
            return new Sight(heads, batch.get(0), head.get(0), any(heads.capacity()) + 1);
        }

        private static int any(int count) {
            return Sight.clamp(Float.floatToRawIntBits(LambdaChecks.unknown(ElementType.floats())), count);
        }
    }
}

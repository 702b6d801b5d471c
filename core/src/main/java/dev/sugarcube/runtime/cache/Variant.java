package dev.sugarcube.runtime.cache;

import dev.sugarcube.analysis.Effect;
import dev.sugarcube.analysis.ImpliedChecks;
import dev.sugarcube.ir.Kernel;
import dev.sugarcube.ir.Regions;
import dev.sugarcube.ir.Stmt.Fail;
import dev.sugarcube.lower.RemoveChecks;
import java.util.List;
import java.util.function.Predicate;

/** A program with a fixed set of its checks left in. It is the same for all devices, and compared by identity. */
public final class Variant {
    private final Kernel kernel;
    private final List<Effect> effects;
    private final boolean canFail;

    Variant(Kernel program, Predicate<Fail> removed) {
        this.kernel = RemoveChecks.apply(program, removed.or(ImpliedChecks.of(program)::contains));
        this.effects = Effect.of(kernel);
        this.canFail = Regions.any(kernel.body(), Fail.class::isInstance);
    }

    public Kernel kernel() {
        return kernel;
    }

    public List<Effect> effects() {
        return effects;
    }

    public boolean canFail() {
        return canFail;
    }
}

package dev.sugarcube.runtime.cache;

import dev.sugarcube.analysis.Effect;
import dev.sugarcube.analysis.ImpliedChecks;
import dev.sugarcube.frontend.Program;
import dev.sugarcube.ir.Kernel;
import dev.sugarcube.ir.Regions;
import dev.sugarcube.ir.Stmt.Fail;
import dev.sugarcube.lower.Arithmetic;
import dev.sugarcube.lower.FastMath;
import dev.sugarcube.lower.RemoveChecks;
import java.util.List;
import java.util.function.Predicate;

/** A program with a fixed set of its checks left in. It is the same for all devices, and compared by identity. */
public final class Variant {
    private final Kernel kernel;
    private final List<Effect> effects;
    private final boolean canFail;

    private final boolean fastMath;

    Variant(Program program, Predicate<Fail> removed) {
        Kernel exact = RemoveChecks.apply(program.kernel(), removed.or(ImpliedChecks.of(program.kernel())::contains));
        this.fastMath = program.allowsFastMath();
        this.kernel = fastMath ? FastMath.apply(exact) : exact;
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

    /** What the code may assume of a device that was measured so. */
    Arithmetic assuming(Arithmetic measured) {
        return fastMath ? measured.underFastMath() : measured;
    }
}

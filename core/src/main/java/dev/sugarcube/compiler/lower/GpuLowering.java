package dev.sugarcube.compiler.lower;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import dev.sugarcube.compiler.ir.verify.Verifier;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.arithmetic.ConvertHalves;
import dev.sugarcube.compiler.lower.arithmetic.DivideByConstants;
import dev.sugarcube.compiler.lower.arithmetic.GuardSubnormals;
import dev.sugarcube.compiler.lower.arithmetic.InlineMath;
import dev.sugarcube.compiler.lower.arithmetic.JavaSemantics;
import dev.sugarcube.compiler.lower.control.DeadCode;
import dev.sugarcube.compiler.lower.control.LeaveSsa;
import dev.sugarcube.compiler.lower.control.MergeExits;
import dev.sugarcube.compiler.lower.control.StructureExits;
import dev.sugarcube.compiler.lower.memory.LowerAtomics;
import dev.sugarcube.compiler.lower.memory.ScalarizeArrays;
import dev.sugarcube.compiler.lower.quirks.HideLengths;
import dev.sugarcube.compiler.lower.quirks.HideNegations;
import dev.sugarcube.compiler.lower.quirks.HideShifts;
import dev.sugarcube.compiler.lower.quirks.Nesting;
import dev.sugarcube.compiler.lower.quirks.VaryLoads;
import java.util.Set;
import java.util.function.Predicate;

/** The rewrites that every GPU target needs. */
public final class GpuLowering {
    private GpuLowering() {}

    /** Leaves only operations whose GPU instruction gives Java's answer, on types that the device has. */
    public static Kernel toInstructions(Kernel kernel, Set<Feature> features, Arithmetic arithmetic) {
        Kernel live = DeadCode.remove(kernel);
        if (features.size() < Feature.values().length) {
            Feature.require(live, features);
        }
        live = LowerAtomics.apply(live, atomic -> isInstruction(atomic, features));
        boolean hasDoubles = features.contains(Feature.DOUBLE);
        Kernel inlined = InlineMath.apply(
                GuardSubnormals.apply(HideLengths.apply(MergeExits.apply(live)), arithmetic), arithmetic, hasDoubles);
        inlined = ConvertHalves.apply(inlined, arithmetic);
        return HideNegations.apply(JavaSemantics.apply(inlined));
    }

    /**
     * The same for a target that has every feature and specifies IEEE 754's results. It takes a test of which further
     * expressions are Java's as they stand.
     */
    public static Kernel toExactInstructions(Kernel kernel, Arithmetic arithmetic, Predicate<Expr> isExact) {
        Kernel live = LowerAtomics.apply(
                DeadCode.remove(kernel), atomic -> atomic.type().isInteger() || atomic.op() == AtomicOp.ADD);
        Kernel inlined = InlineMath.applyWithExactDivision(HideLengths.apply(MergeExits.apply(live)), arithmetic);
        return HideNegations.apply(JavaSemantics.apply(DivideByConstants.apply(inlined), isExact));
    }

    /** Leaves variables in place of the values that jumps carry, and of the private arrays that can be registers. */
    public static VerifiedKernel toJumps(Kernel kernel) {
        return Verifier.verify(ScalarizeArrays.apply(LeaveSsa.apply(HideShifts.apply(kernel))));
    }

    /** A GPU's own minimum and maximum of floats, where it has them, treat NaNs otherwise than Java. */
    private static boolean isInstruction(Atomic atomic, Set<Feature> features) {
        return atomic.type().isInteger()
                || (atomic.op() == AtomicOp.ADD
                        && atomic.memory() instanceof Buffer
                        && features.contains(Feature.NATIVE_FLOAT_ATOMICS));
    }

    /** Leaves only variables, branches, and loops with plain {@code break} and {@code continue}. */
    public static VerifiedKernel toStructured(Kernel kernel, Nesting nesting) {
        Kernel guarded = nesting.flattensBranches() ? VaryLoads.apply(kernel) : kernel;
        return Verifier.verify(nesting.enforce(StructureExits.apply(LeaveSsa.apply(HideShifts.apply(guarded)))));
    }
}

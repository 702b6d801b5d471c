package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.routines.math.FusedFloat;

/**
 * Which of a GPU's instructions give Java's answer. The specifications promise none of these, so they are measured.
 *
 * @param goodEstimates whether {@link FusedFloat#sqrtShort} is exact
 * @param exactDoubleDivision whether division and square root of doubles round correctly
 * @param exactDoubleRint whether doubles round to the nearest whole number; lavapipe's do not on x86 without AVX-512
 * @param keepsSubnormalFloats whether every instruction does
 * @param keepsSubnormalSums whether sums and products of floats do. NVIDIA's do on Vulkan, unlike its comparisons and {@code fma}.
 * @param exactHalves whether conversions to and from halves round and keep subnormals as Java's do
 * @param fastMath whether the kernel has asked for speed in place of Java's bits
 */
public record Arithmetic(
        boolean fusesFloats,
        boolean goodEstimates,
        boolean fusesDoubles,
        boolean exactDoubleDivision,
        boolean exactDoubleRint,
        boolean keepsSubnormalFloats,
        boolean keepsSubnormalSums,
        boolean keepsSubnormalDoubles,
        boolean exactHalves,
        boolean fastMath) {
    /** Compiles every operation that this record speaks of to the bare instruction. */
    public static final Arithmetic EXACT = new Arithmetic(true, true, true, true, true, true, true, true, true, false);

    /** The same device, for a kernel that lets subnormal floats be taken for zeros. */
    public Arithmetic underFastMath() {
        return new Arithmetic(
                fusesFloats,
                goodEstimates,
                fusesDoubles,
                exactDoubleDivision,
                exactDoubleRint,
                true,
                true,
                keepsSubnormalDoubles,
                exactHalves,
                true);
    }

    /** Whether the code for a kernel depends on any of this. */
    public static boolean matters(Kernel kernel) {
        return kernel.computes(Arithmetic::matters);
    }

    private static boolean matters(Expr expr) {
        return (expr instanceof Call call && !call.function().isByteDot())
                || (expr instanceof Atomic && expr.type().isFloat())
                || (expr instanceof Binary binary
                        && binary.op().isDivision()
                        && expr.type().isFloat())
                || (expr instanceof Unary unary && unary.op() == UnaryOp.RINT && expr.type() == Type.F64)
                || GuardSubnormals.concerns(expr);
    }
}

package dev.sugarcube.compiler.ir.build;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Bitcast;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.Set;

/**
 * Tells the float operations that may take subnormals for zeros from all others, which must give Java's values. Tiles and the
 * ready products promise no bits, and the elementary functions give the same results either way.
 */
public final class Underflow {
    private static final String ROUTINES = "dev.sugarcube.routines.";
    public static final String READY_KERNELS = "dev.sugarcube.kernels.";
    private static final String PRODUCTS = READY_KERNELS + "product.";
    private static final String FDLIBM = "java.lang.FdLibm$";

    /** The parts of {@link StrictMath} whose results owe nothing to a subnormal, but where they scale one by a constant. */
    private static final Set<String> UNAFFECTED =
            Set.of("Sin Cos Tan RemPio2 KernelRemPio2 Asin Acos Atan Sinh Cosh Exp Log Log10 Log1p".split(" "));

    private Underflow() {}

    public static boolean mayFlush(Expr expr, Site site) {
        boolean isArithmetic = expr instanceof Compare compare
                ? compare.left().type().isFloat()
                : expr.type().isFloat() && !(expr instanceof Select || expr instanceof Bitcast);
        if (!isArithmetic) {
            return false;
        }
        String owner = owner(site);
        if (owner.startsWith(FDLIBM)) {
            return UNAFFECTED.contains(owner.substring(FDLIBM.length())) && !scales(expr);
        }
        return owner.startsWith(PRODUCTS)
                || owner.equals(READY_KERNELS + "common.Flushing")
                || (owner.startsWith(ROUTINES + "math.") && !owner.equals(ROUTINES + "math.Gradual"));
    }

    /** Whether the expression adds a term to a sum of a tile or a ready product, whose rounding is not specified. */
    public static boolean isStepOfProduct(Expr expr, Site site) {
        return expr instanceof Call(var function, var _)
                && (function == MathFunction.FMA || function == MathFunction.HARDWARE_MULTIPLY_ADD)
                && (owner(site).startsWith(PRODUCTS) || owner(site).startsWith(ROUTINES + "tiles."));
    }

    /** The innermost class that is no mere helper of its caller. */
    private static String owner(Site site) {
        String owner = site.frame().getClassName();
        boolean isHelper = owner.equals("java.lang.Math")
                || owner.startsWith(ROUTINES + "jdk.")
                || owner.startsWith(READY_KERNELS + "types.");
        return isHelper && site.caller() != null ? owner(site.caller()) : owner;
    }

    private static boolean scales(Expr expr) {
        return expr instanceof Binary(var op, var _, Constant factor)
                && op == BinaryOp.MULTIPLY
                && (factor.asDouble() == 0x1p54 || factor.asDouble() == 0x1p-1000);
    }
}

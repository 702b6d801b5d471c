package dev.sugarcube.compiler.lower.quirks;

import dev.sugarcube.compiler.analysis.Signs;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;

/**
 * Keeps a GPU's compiler from removing an index check. NVIDIA's can take a signed {@code i < a.length} to prove the
 * unsigned comparison too, and then reads {@code a[i]} at a negative index. It cannot relate the two once the check's
 * length has passed through a zero that it does not know.
 */
final class HideLengths extends Rewriter {
    private HideLengths() {}

    static Kernel apply(Kernel kernel) {
        return new HideLengths().rewrite(kernel);
    }

    @Override
    protected Value expr(Expr expr) {
        return expr instanceof Compare(var relation, var index, var length)
                        && relation == Relation.UNSIGNED_GREATER_OR_EQUAL
                        && !Signs.isNeverNegative(index)
                ? ir.compare(relation, index, ir.hide(length))
                : ir.emit(expr);
    }
}

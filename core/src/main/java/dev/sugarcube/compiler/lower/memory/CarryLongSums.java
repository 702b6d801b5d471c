package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.HashSet;
import java.util.Set;

/**
 * For devices without atomics on longs: adds to a long by one atomic on its low word, and another that takes the carry to its
 * high word. Between the two the long is wrong, so this serves only buffers that a kernel adds to and never looks at.
 */
public final class CarryLongSums extends Rewriter {
    private CarryLongSums() {}

    /** The buffers that this pass can serve, in a kernel without dead code. */
    public static Set<Memory> buffersIn(Kernel kernel) {
        Set<Value> used = new HashSet<>();
        kernel.subroutines().forEach(subroutine -> used.addAll(subroutine.results()));
        Regions.forEachThroughCalls(kernel.body(), stmt -> used.addAll(stmt.operands()));
        Set<Memory> summed = new HashSet<>();
        Set<Memory> seen = new HashSet<>();
        Regions.forEachThroughCalls(kernel.body(), stmt -> {
            Access access = Access.of(stmt);
            if (access != null && access.memory() instanceof Buffer buffer && buffer.element() == Element.LONG) {
                boolean onlyAdds = stmt instanceof Let(var result, Atomic atomic, var _)
                        && atomic.op() == AtomicOp.ADD
                        && !used.contains(result);
                (onlyAdds ? summed : seen).add(buffer);
            }
        });
        summed.removeAll(seen);
        return kernel.buffersOverlap() && !seen.isEmpty() ? Set.of() : summed;
    }

    /** Takes a kernel whose atomics on longs are all in such buffers, and whose indices are final. */
    public static Kernel apply(Kernel kernel) {
        return kernel.computes(CarryLongSums::isLongAtomic) ? new CarryLongSums().rewrite(kernel) : kernel;
    }

    private static boolean isLongAtomic(Expr expr) {
        return expr instanceof Atomic && expr.type() == Type.I64;
    }

    @Override
    protected Value expr(Expr expr) {
        if (!isLongAtomic(expr)) {
            return ir.emit(expr);
        }
        Atomic sum = (Atomic) expr;
        Buffer words = ((Buffer) sum.memory()).asWords();
        Value first = ir.binary(BinaryOp.MULTIPLY, sum.index(), 2);
        Value low = ir.convert(Type.I32, sum.values().getFirst());
        Value high = ir.convert(
                Type.I32, ir.binary(BinaryOp.SHIFT_RIGHT, sum.values().getFirst(), Integer.SIZE));
        Value after = ir.binary(BinaryOp.ADD, ir.emit(new Atomic(AtomicOp.ADD, words, first, low)), low);
        Value rest = ir.select(ir.compare(Relation.UNSIGNED_LESS, after, low), ir.plus(high, 1), high);
        ir.when(
                ir.compare(Relation.NOT_EQUAL, rest, Constant.of(0)),
                () -> ir.emit(new Atomic(AtomicOp.ADD, words, ir.plus(first, 1), rest)));
        return Constant.zero(Type.I64);
    }
}

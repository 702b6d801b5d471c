package dev.sugarcube.compiler.lower.groups;

import dev.sugarcube.compiler.analysis.Collective;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.ExchangeOp;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Exchange;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.List;

/**
 * Turns exchanges into a GPU's own. A driver may choose wider subgroups than the kernel's, even kernel by kernel, so each
 * of the kernel's is an aligned run of lanes within one of those.
 */
public final class LowerExchanges extends Rewriter {
    private final int size;
    private final GroupScratch scratch;

    private LowerExchanges(int size, GroupScratch scratch) {
        this.size = size;
        this.scratch = scratch;
    }

    /** Whether a kernel, lowered or not, needs its subgroups to be the GPU's own. */
    public static boolean needsLanes(Kernel kernel) {
        return kernel.shape().subgroupSize() > 1 && Regions.any(kernel.body(), LowerExchanges::needsLanes);
    }

    private static boolean needsLanes(Stmt stmt) {
        Collective collective = Collective.of(stmt);
        return stmt instanceof Stmt.TileStep || (collective != null && collective.scope() == Scope.SUBGROUP);
    }

    public static Kernel apply(Kernel kernel, GroupScratch scratch) {
        return new LowerExchanges(kernel.shape().subgroupSize(), scratch).rewrite(kernel);
    }

    @Override
    protected Value expr(Expr expr) {
        if (!(expr instanceof Exchange(var op, var operands))) {
            return ir.emit(expr);
        }
        Value offer = operands.getFirst();
        if (op == ExchangeOp.GROUP_BROADCAST) {
            return scratch.broadcast(ir, offer, operands.getLast());
        }
        if (size == 1) {
            return op == ExchangeOp.BALLOT ? ir.select(offer, Constant.of(1), Constant.of(0)) : offer;
        }
        Value firstLane = ir.binary(BinaryOp.AND, ir.position(Coordinate.HARDWARE_LANE), -size);
        if (op != ExchangeOp.BALLOT) {
            return ir.emit(new Exchange(
                    ExchangeOp.HARDWARE_SHUFFLE,
                    List.of(offer, ir.binary(BinaryOp.OR, firstLane, operands.getLast()))));
        }
        Value word = ir.emit(new Exchange(
                ExchangeOp.HARDWARE_BALLOT,
                List.of(offer, ir.binary(BinaryOp.DIVIDE_UNSIGNED, firstLane, Integer.SIZE))));
        return size == Integer.SIZE
                ? word
                : ir.binary(BinaryOp.AND, ir.binary(BinaryOp.SHIFT_RIGHT, word, firstLane), (1L << size) - 1);
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (!(size == 1 && stmt instanceof Barrier barrier && barrier.scope() == Scope.SUBGROUP)) {
            super.stmt(stmt);
        }
    }
}

package dev.sugarcube.compiler.lower.quirks;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;

/**
 * Keeps lavapipe from reading at an index that a branch has ruled out. It runs short branches unconditionally, and masks
 * only the loads whose address may differ between items, so every index passes through a zero that seems to.
 */
final class VaryLoads extends Rewriter {
    private final Coordinate place;

    private VaryLoads(Shape shape) {
        // It knows where the item of a group of one is, but not in which lane.
        this.place = shape.groupSize() == 1 && shape.subgroupSize() > 1
                ? Coordinate.HARDWARE_LANE
                : Coordinate.INDEX_IN_GROUP;
    }

    static Kernel apply(Kernel kernel) {
        return new VaryLoads(kernel.shape()).rewrite(kernel);
    }

    @Override
    protected Value expr(Expr expr) {
        return ir.emit(expr instanceof Load(Buffer buffer, var index) ? new Load(buffer, varying(index)) : expr);
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (stmt instanceof LoadWide(var results, Buffer buffer, var index)) {
            ir.add(new LoadWide(fresh(results), buffer, varying(value(index))));
        } else {
            super.stmt(stmt);
        }
    }

    private Value varying(Value index) {
        Value zero = ir.binary(BinaryOp.AND, ir.position(place), Scalar.ZERO);
        return ir.binary(BinaryOp.XOR, index, ir.convert(index.type(), zero));
    }
}

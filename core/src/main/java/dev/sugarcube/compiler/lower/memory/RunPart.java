package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.List;

/**
 * Lets a launch without groups stand for a part of a larger one: a range of a line's items, or of a plane's rows. Some
 * buffers then hold only a window of their arrays. The part's first position, and then the start of each window, are
 * scalars that come after all that the kernel reads.
 */
public final class RunPart extends Rewriter {
    private final Coordinate axis;
    private final int firstScalar;
    private final List<Buffer> windowed;

    /** Their windows start with the part, and an index that stays the item's own keeps its wide accesses. */
    private final List<Buffer> ownElements;

    private RunPart(Kernel kernel, List<Buffer> windowed) {
        this.axis = kernel.dimensions() == 1 ? Coordinate.COLUMN : Coordinate.ROW;
        this.firstScalar = firstScalar(kernel);
        this.windowed = windowed;
        this.ownElements = Effect.of(kernel).stream()
                .filter(effect -> axis == Coordinate.COLUMN && effect.stride() != null)
                .map(Effect::buffer)
                .toList();
    }

    public static Kernel apply(Kernel kernel, List<Buffer> windowed) {
        return DeadCode.remove(new RunPart(kernel, windowed).rewrite(kernel));
    }

    /** The index of the first of the scalars that the pass gives a kernel. */
    public static int firstScalar(Kernel kernel) {
        return kernel.scalars().stream().mapToInt(Scalar::index).reduce(Scalar.FIRST_CAPTURED - 1, Math::max) + 1;
    }

    @Override
    protected Value expr(Expr expr) {
        return switch (expr) {
            case Position(var coordinate)
            when coordinate == axis -> ir.binary(BinaryOp.ADD, ir.emit(expr), new Scalar(firstScalar, Type.I32));
            case Load(Buffer buffer, var index) -> ir.emit(new Load(buffer, inWindow(buffer, index)));
            case Atomic(var op, Buffer buffer, var index, var values) ->
                ir.emit(new Atomic(op, buffer, inWindow(buffer, index), values));
            default -> ir.emit(expr);
        };
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (stmt instanceof Store(Buffer buffer, var index, var value, var site)) {
            ir.add(new Store(buffer, inWindow(buffer, value(index)), value(value), site));
        } else {
            super.stmt(stmt);
        }
    }

    private Value inWindow(Buffer buffer, Value index) {
        int window = windowed.indexOf(buffer);
        if (window < 0) {
            return index;
        }
        return ownElements.contains(buffer)
                ? ir.position(axis)
                : ir.binary(
                        BinaryOp.SUBTRACT,
                        index,
                        ir.convert(index.type(), new Scalar(firstScalar + 1 + window, Type.I32)));
    }
}

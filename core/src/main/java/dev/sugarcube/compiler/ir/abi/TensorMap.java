package dev.sugarcube.compiler.ir.abi;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import java.util.List;

/**
 * A buffer as Hopper's tensor copy engine sees it, which the driver encodes at each launch. It has three axes: elements
 * along a line, lines, and planes that start every 16 bytes, so that any aligned matrix of a batch is one of them. Each
 * value is a scalar or a constant, and counts elements.
 *
 * @param boxWidth of what one copy takes; its 16, 32, 64 or 128 bytes are also the width of the swizzle
 */
public record TensorMap(
        Buffer buffer,
        MatrixFormat format,
        int boxWidth,
        int boxLines,
        Value offset,
        Value width,
        Value lines,
        Value lineStride,
        Value planes) {
    public static final int PLANE_BYTES = 16;

    /** Where its parts begin among the operands of a {@link TileOp#COPY_TENSOR}. */
    public static final int FIRST_OPERAND = 5;

    /** The distinct maps that a kernel copies through, in order of first use. */
    public static List<TensorMap> allIn(Kernel kernel) {
        return Regions.all(kernel.body(), Stmt.TileStep.class).stream()
                .filter(step -> step.op() == TileOp.COPY_TENSOR)
                .map(TensorMap::of)
                .distinct()
                .toList();
    }

    public static TensorMap of(Stmt.TileStep copy) {
        List<Value> sizes =
                copy.operands().subList(FIRST_OPERAND + 3, copy.operands().size());
        return new TensorMap(
                (Buffer) copy.memories().getLast(),
                MatrixFormat.of(copy.known(FIRST_OPERAND)),
                copy.known(FIRST_OPERAND + 1),
                copy.known(FIRST_OPERAND + 2),
                sizes.get(0),
                sizes.get(1),
                sizes.get(2),
                sizes.get(3),
                sizes.get(4));
    }

    /** One of its values at a launch. */
    public static long valueOf(Value value, long[] scalars) {
        return value instanceof Scalar scalar ? scalars[scalar.index()] : ((Constant) value).bits();
    }
}

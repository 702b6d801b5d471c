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
import java.util.ArrayList;
import java.util.List;

/**
 * A buffer as Hopper's tensor copy engine sees it, which the driver encodes at each launch. It has three axes: elements
 * along a line, lines, and planes that start every 16 bytes, so that any aligned matrix of a batch is one of them. Each
 * value is a scalar or a constant, and counts elements.
 *
 * <p>A map with spatial axes is for the im2col mode. Its lines are images and its width is their channels, and a box takes a
 * pixel of each of some consecutive windows.
 *
 * @param spatialAxes from the last on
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
        Value planes,
        List<SpatialAxis> spatialAxes) {
    /** The windows start a step apart, from the origin to {@code upper} elements after the last. */
    public record SpatialAxis(Value size, Value stride, Value origin, Value upper, Value step) {
        private static final int OPERANDS = 5;
    }

    public static final int PLANE_BYTES = 16;

    /** Where its parts begin among the operands of a {@link TileOp#COPY_TENSOR}. */
    public static final int FIRST_OPERAND = 5;

    private static final int FIRST_SPATIAL_OPERAND = FIRST_OPERAND + 8;

    /** In the im2col mode, the image follows here, and then a channel and a tap for each box. */
    public static final int FIRST_UNFOLDED_COORDINATE = FIRST_SPATIAL_OPERAND + 3 * SpatialAxis.OPERANDS;

    public static final int MAX_UNFOLDED_BOXES = 4;

    private static final int MAX_STEP = 8;

    /** How many bits the engine has for a corner or a tap's distance along each of so many spatial axes. */
    public static int tapBits(int rank) {
        return Short.SIZE / rank;
    }

    /** Whether the engine can walk windows along an axis, whose last tap lies so far from the first. */
    public static boolean canWalk(int rank, long origin, long upper, int step, long reach) {
        long half = 1L << (tapBits(rank) - 1);
        return Math.min(origin, upper) >= -half
                && Math.max(origin, upper) < half
                && step <= MAX_STEP
                && reach < 2 * half;
    }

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
        boolean unfolds = copy.operands().size() > FIRST_SPATIAL_OPERAND;
        List<SpatialAxis> axes = new ArrayList<>();
        for (int axis = 0; unfolds && axis < copy.known(FIRST_SPATIAL_OPERAND - 1); axis++) {
            List<Value> own = copy.operands()
                    .subList(FIRST_SPATIAL_OPERAND + axis * SpatialAxis.OPERANDS, FIRST_UNFOLDED_COORDINATE);
            axes.add(new SpatialAxis(own.get(0), own.get(1), own.get(2), own.get(3), own.get(4)));
        }
        return new TensorMap(
                (Buffer) copy.memories().getLast(),
                MatrixFormat.of(copy.known(FIRST_OPERAND)),
                copy.known(FIRST_OPERAND + 1),
                copy.known(FIRST_OPERAND + 2),
                sizes.get(0),
                sizes.get(1),
                sizes.get(2),
                sizes.get(3),
                unfolds ? Constant.of(1) : sizes.get(4),
                List.copyOf(axes));
    }

    /** One of its values at a launch. */
    public static long valueOf(Value value, long[] scalars) {
        return value instanceof Scalar scalar ? scalars[scalar.index()] : ((Constant) value).bits();
    }
}

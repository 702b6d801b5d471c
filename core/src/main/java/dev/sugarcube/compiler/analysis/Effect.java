package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a kernel may do to one buffer.
 *
 * @param stride null unless each item touches only its own element, at {@code row * stride + column}; in one dimension
 *     it is then the launch's width
 * @param alwaysWritten whether every item that does not fail stores to its own element
 */
public record Effect(
        Buffer buffer,
        boolean reads,
        boolean writes,
        @Nullable Value stride,
        boolean alwaysWritten) {
    /** Whether the launch touches nothing past the first {@code width * height} elements. */
    public boolean isDense(long[] scalars) {
        long width = scalars[Scalar.WIDTH.index()];
        return stride instanceof Scalar scalar
                ? scalars[scalar.index()] == width
                : stride instanceof Constant constant && constant.bits() == width;
    }

    /** The effects on every buffer that the kernel touches, by index. */
    public static List<Effect> of(Kernel kernel) {
        List<Access> accesses = kernel.accesses();
        BitSet alwaysWritten = new Coverage(kernel).alwaysWritten();
        List<Effect> effects = new ArrayList<>();
        for (Buffer buffer : kernel.buffers()) {
            boolean reads = false;
            boolean writes = false;
            Set<Optional<Value>> strides = new HashSet<>();
            for (Access access : accesses) {
                if (access.memory().equals(buffer)) {
                    reads |= access.reads();
                    writes |= access.writes();
                    strides.add(Optional.ofNullable(strideOf(access.index(), kernel.dimensions())));
                }
            }
            Value stride = strides.size() == 1 ? strides.iterator().next().orElse(null) : null;
            effects.add(new Effect(buffer, reads, writes, stride, stride != null && alwaysWritten.get(buffer.index())));
        }
        return effects;
    }

    private static @Nullable Value strideOf(Value index, int dimensions) {
        if (dimensions == 1) {
            return is(index, Coordinate.COLUMN) ? Scalar.WIDTH : null;
        }
        Value rowStart = otherOperand(index, BinaryOp.ADD, Coordinate.COLUMN);
        Value stride = rowStart == null ? null : otherOperand(rowStart, BinaryOp.MULTIPLY, Coordinate.ROW);
        return stride instanceof Temp ? null : stride;
    }

    private static @Nullable Value otherOperand(Value value, BinaryOp expected, Coordinate coordinate) {
        if (value.definition() instanceof Binary(var op, var left, var right) && op == expected) {
            return is(left, coordinate) ? right : is(right, coordinate) ? left : null;
        }
        return null;
    }

    private static boolean is(Value value, Coordinate coordinate) {
        return value.definition() instanceof Position position && position.coordinate() == coordinate;
    }
}

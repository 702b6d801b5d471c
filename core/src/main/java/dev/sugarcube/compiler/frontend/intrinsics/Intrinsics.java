package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.routines.math.Hardware;
import java.lang.reflect.Modifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JDK's methods that are native, or that the IR has an operation for. All others are inlined from their bytecode. */
public final class Intrinsics {
    private Intrinsics() {}

    /** The call's result, or null if the method is no intrinsic. */
    public static @Nullable Value call(Builder ir, JavaMethod method, List<Operand> arguments) {
        if (!method.is(Modifier.STATIC)
                || arguments.isEmpty()
                || !arguments.stream().allMatch(Primitive.class::isInstance)) {
            return null;
        }
        List<Value> values = arguments.stream().map(Evaluation::valueOrSelector).toList();
        Class<?> owner = method.owner();
        if (owner == Math.class || owner == StrictMath.class) {
            return math(ir, method, values);
        }
        if (owner == Hardware.class) {
            return function(ir, method.name(), values, true);
        }
        if (owner == Integer.class || owner == Long.class) {
            return bits(ir, method.name(), values.getFirst(), values.getLast());
        }
        if (owner != Float.class && owner != Double.class) {
            return null;
        }
        Value operand = values.getFirst();
        return switch (method.name()) {
            case "floatToRawIntBits", "doubleToRawLongBits" -> ir.bitsOf(operand);
            case "intBitsToFloat" -> ir.bitcast(Type.F32, operand);
            case "longBitsToDouble" -> ir.bitcast(Type.F64, operand);
            default -> null;
        };
    }

    /** The JDK's methods for longs call those for ints, which are all that GPUs have. */
    private static @Nullable Value bits(Builder ir, String name, Value first, Value last) {
        // A test of the sign then becomes one comparison. For longs, the JDK's own code serves.
        if (name.equals("compareUnsigned") && first.type() == Type.I32) {
            Value unlessLess = ir.select(ir.compare(Relation.EQUAL, first, last), Constant.of(0), Constant.of(1));
            return ir.select(ir.compare(Relation.UNSIGNED_LESS, first, last), Constant.of(-1), unlessLess);
        }
        UnaryOp op = switch (name) {
            case "bitCount" -> UnaryOp.BIT_COUNT;
            case "numberOfLeadingZeros" -> UnaryOp.LEADING_ZEROS;
            case "numberOfTrailingZeros" -> UnaryOp.TRAILING_ZEROS;
            case "reverse" -> UnaryOp.REVERSE_BITS;
            default -> null;
        };
        return op != null && first.type() == Type.I32 ? ir.unary(op, first) : null;
    }

    private static @Nullable Value math(Builder ir, JavaMethod method, List<Value> values) {
        Value first = values.getFirst();
        return switch (method.name()) {
            case "min" -> ir.binary(BinaryOp.MIN, first, values.getLast());
            case "max" -> ir.binary(BinaryOp.MAX, first, values.getLast());
            case "abs" ->
                first.type().isFloat()
                        ? ir.unary(UnaryOp.ABS, first)
                        : ir.binary(BinaryOp.MAX, first, ir.unary(UnaryOp.NEGATE, first));
            case "floor" -> ir.unary(UnaryOp.FLOOR, first);
            case "ceil" -> ir.unary(UnaryOp.CEIL, first);
            case "rint" -> ir.unary(UnaryOp.RINT, first);
            case "sqrt", "fma" -> function(ir, method.name(), values, false);
            // StrictMath promises the bits of its own algorithms, so those are inlined.
            default -> method.owner() == Math.class ? function(ir, method.name(), values, false) : null;
        };
    }

    private static @Nullable Value function(Builder ir, String name, List<Value> values, boolean hardware) {
        for (MathFunction function : MathFunction.values()) {
            if (function.javaName().equals(name) && function.isHardware() == hardware) {
                return ir.emit(new Call(function, values));
            }
        }
        return null;
    }
}

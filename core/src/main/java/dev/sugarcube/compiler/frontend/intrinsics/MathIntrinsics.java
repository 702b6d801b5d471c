package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.FloatMath;
import dev.sugarcube.HalfArray;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.routines.values.Axis;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The calls of tensors, halves and fast math that become something other than their bytecode. */
public final class MathIntrinsics {
    private MathIntrinsics() {}

    /** The handler for a method, or null if it has none here. */
    public static JdkIntrinsics.@Nullable Handler handlerOf(Evaluation evaluation, JavaMethod method) {
        Class<?> owner = method.owner();
        if (owner == Axis.class && method.name().equals("checkIndex")) {
            return AxisBounds::evaluate;
        }
        if (owner == Float.class && method.name().equals(MathFunction.FROM_HALF.javaName())) {
            return calling(MathFunction.FROM_HALF);
        }
        if (owner == Float.class && method.name().equals(MathFunction.TO_HALF.javaName())) {
            return calling(MathFunction.TO_HALF);
        }
        return owner == FloatMath.class && evaluation.fastMath ? keptWhole(method.name()) : null;
    }

    /** Whether this is a device array's method that converts an element, and then calls one that accesses its bits. */
    public static boolean convertsElement(JavaMethod method) {
        return (method.owner() == HalfArray.class || method.owner() == BFloat16Array.class)
                && (method.name().equals("get") || method.name().equals("set"));
    }

    /** Fast math must see a function to replace it, and must not see the steps of one that it leaves exact. */
    private static JdkIntrinsics.@Nullable Handler keptWhole(String name) {
        if (name.equals("rsqrt")) {
            return calling(MathFunction.HARDWARE_INVERSE_SQRT);
        }
        return Arrays.stream(MathFunction.values())
                .filter(function ->
                        !function.isHardware() && function.javaName().equals(name))
                .findFirst()
                .map(MathIntrinsics::calling)
                .orElse(null);
    }

    private static JdkIntrinsics.Handler calling(MathFunction function) {
        return (evaluation, state, _, arguments) -> {
            Value result = evaluation.ir.emit(new Call(
                    function,
                    arguments.stream().map(Evaluation::valueOrSelector).toList()));
            state.push(function == MathFunction.TO_HALF ? evaluation.ir.narrow(Element.SHORT, result) : result);
            return state;
        };
    }
}

package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Value;

/** Tells from its last few operations that an integer is not negative, whatever the launch. */
public final class Signs {
    private static final int MAX_DEPTH = 4;

    private Signs() {}

    public static boolean isNeverNegative(Value integer) {
        return holds(integer, MAX_DEPTH);
    }

    private static boolean holds(Value integer, int depth) {
        if (integer instanceof Constant constant) {
            return constant.bits() >= 0;
        }
        if (integer.definition() instanceof Position(var coordinate)) {
            return coordinate == Coordinate.INDEX_IN_GROUP || coordinate == Coordinate.HARDWARE_LANE;
        }
        return depth > 0
                && integer.definition() instanceof Binary(var op, var left, var right)
                && switch (op) {
                    case AND, MAX -> holds(left, depth - 1) || holds(right, depth - 1);
                    case OR, XOR, MIN, DIVIDE -> holds(left, depth - 1) && holds(right, depth - 1);
                    case SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED, REMAINDER, DIVIDE_UNSIGNED, REMAINDER_UNSIGNED ->
                        holds(left, depth - 1);
                    case ADD, SUBTRACT, MULTIPLY, SHIFT_LEFT -> false;
                };
    }
}

package dev.sugarcube.compiler.emit.wgsl;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.ExchangeOp;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;

/** How WGSL writes types, constants and operations on values. Every operand is a name, a literal or a call. */
final class Syntax {
    private Syntax() {}

    static String type(Type type) {
        return switch (type) {
            case BOOL -> "bool";
            case I32 -> "i32";
            case I64 -> "i64";
            case F32 -> "f32";
            case F64 -> "f64";
        };
    }

    /** A float is made from its bits as the kernel runs: WGSL has no NaN or infinity, and a driver would fold zeros. */
    static String constant(Constant constant) {
        String zero = ConstantsBlock.name(ConstantsBlock.CONSTANT_ZERO);
        return switch (constant.type()) {
            case BOOL -> String.valueOf(constant.bits() != 0);
            case I32, I64 -> bits(constant);
            case F32 -> bitcast("f32", bits(constant) + " ^ " + zero);
            case F64 -> bitcast("f64", bits(constant) + " ^ i64(" + zero + ")");
        };
    }

    /** A minus sign is an operator, so the smallest integer has no literal. Naga cannot fold a difference of i64s. */
    static String bits(Constant constant) {
        long bits = constant.bits();
        String suffix = constant.type().bits() == Long.SIZE ? "li" : "i";
        if (bits == -1L << (constant.type().bits() - 1)) {
            return bits == Long.MIN_VALUE ? "i64(" + (bits + 1) + " - 1)" : "(" + (bits + 1) + "i - 1i)";
        }
        return bits < 0 ? "(" + bits + suffix + ")" : bits + suffix;
    }

    static String bitcast(String type, String operand) {
        return "bitcast<" + type + ">(" + operand + ")";
    }

    static String unary(UnaryOp op, String operand) {
        return switch (op) {
            case NOT -> "!" + operand;
            case NEGATE -> "-" + operand;
            case BIT_COUNT -> onBits("countOneBits", operand);
            case LEADING_ZEROS -> onBits("countLeadingZeros", operand);
            case TRAILING_ZEROS -> onBits("countTrailingZeros", operand);
            case REVERSE_BITS -> onBits("reverseBits", operand);
            case ABS -> call("abs", operand);
            case FLOOR -> call("floor", operand);
            case CEIL -> call("ceil", operand);
            case RINT -> call("round", operand);
        };
    }

    private static String onBits(String function, String operand) {
        return bitcast("i32", call(function, unsigned(Type.I32, operand)));
    }

    static String binary(BinaryOp op, Type type, String left, String right) {
        return switch (op) {
            case ADD -> left + " + " + right;
            case SUBTRACT -> left + " - " + right;
            case MULTIPLY -> left + " * " + right;
            case DIVIDE -> left + " / " + right;
            case DIVIDE_UNSIGNED -> bitcast(type(type), unsigned(type, left) + " / " + unsigned(type, right));
            case REMAINDER_UNSIGNED -> bitcast(type(type), unsigned(type, left) + " % " + unsigned(type, right));
            case MIN -> call("min", left, right);
            case MAX -> call("max", left, right);
            case AND -> left + " & " + right;
            case OR -> left + " | " + right;
            case XOR -> left + (type == Type.BOOL ? " != " : " ^ ") + right;
            case SHIFT_LEFT -> left + " << " + call("u32", right);
            case SHIFT_RIGHT -> left + " >> " + call("u32", right);
            case SHIFT_RIGHT_UNSIGNED -> bitcast(type(type), unsigned(type, left) + " >> " + call("u32", right));
            case REMAINDER -> throw notLowered(op);
        };
    }

    static String compare(Relation relation, Type type, String left, String right) {
        return switch (relation) {
            case EQUAL -> left + " == " + right;
            case NOT_EQUAL -> left + " != " + right;
            case LESS -> left + " < " + right;
            case LESS_OR_EQUAL -> left + " <= " + right;
            case GREATER -> left + " > " + right;
            case GREATER_OR_EQUAL -> left + " >= " + right;
            case UNSIGNED_LESS -> unsigned(type, left) + " < " + unsigned(type, right);
            case UNSIGNED_GREATER_OR_EQUAL -> unsigned(type, left) + " >= " + unsigned(type, right);
        };
    }

    private static String unsigned(Type type, String operand) {
        return bitcast("u" + type.bits(), operand);
    }

    static String call(MathFunction function, String... operands) {
        return switch (function) {
            case SQRT,
                    HARDWARE_SQRT,
                    HARDWARE_MIN,
                    HARDWARE_MAX,
                    HARDWARE_EXP2,
                    HARDWARE_LOG2,
                    HARDWARE_SIN,
                    HARDWARE_COS -> call(function.javaName(), operands);
            case FROM_HALF -> call("unpack2x16float", bitcast("u32", operands[0])) + ".x";
            case TO_HALF -> bitcast("i32", call("pack2x16float", call("vec2", operands)));
            case DOT -> signedDot(operands[0], operands[1]) + " + " + operands[2];
            case DOT_UNSIGNED ->
                bitcast("i32", byteDot("dot4U8Packed", operands[0], operands[1])) + " + " + operands[2];
            // WGSL has no mixed form. As a signed byte, a top bit alone counts -128.
            case DOT_MIXED ->
                signedDot(operands[0], operands[1] + " & 0x7f7f7f7fi") + " - "
                        + signedDot(operands[0], operands[1] + " & ~0x7f7f7f7fi") + " + " + operands[2];
            case HARDWARE_NEGATE -> "-" + operands[0];
            case FMA, HARDWARE_MULTIPLY_ADD -> call("fma", operands);
            case HARDWARE_DIVIDE -> operands[0] + " / " + operands[1];
            case HARDWARE_INVERSE_SQRT -> call("inverseSqrt", operands);
            case EXP,
                    EXPM1,
                    LOG,
                    LOG10,
                    LOG1P,
                    POW,
                    CBRT,
                    HYPOT,
                    SIN,
                    COS,
                    TAN,
                    ASIN,
                    ACOS,
                    ATAN,
                    ATAN2,
                    SINH,
                    COSH,
                    TANH,
                    ERF -> throw notLowered(function);
        };
    }

    private static String signedDot(String left, String right) {
        return byteDot("dot4I8Packed", left, right);
    }

    private static String byteDot(String function, String left, String right) {
        return call(function, unsigned(Type.I32, left), unsigned(Type.I32, right));
    }

    static String call(String function, String... operands) {
        return function + "(" + String.join(", ", operands) + ")";
    }

    static String position(Coordinate coordinate) {
        return call(
                "i32",
                switch (coordinate) {
                    case INDEX_IN_GROUP -> "item.x";
                    case GROUP_X -> "group.x";
                    case GROUP_Y -> "group.y";
                    case GROUP_Z -> "group.z";
                    case GROUP_COUNT_X -> "groups.x";
                    case GROUP_COUNT_Y -> "groups.y";
                    case GROUP_COUNT_Z -> "groups.z";
                    case HARDWARE_LANE -> "lane";
                    case COLUMN, ROW, GROUP_INDEX, SUBGROUP_INDEX -> throw notLowered(coordinate);
                });
    }

    static String barrier(Barrier barrier) {
        return switch (barrier.scope()) {
            case GROUP -> barrier.ordersBuffers() ? "storageBarrier(); workgroupBarrier();" : "workgroupBarrier();";
            case SUBGROUP -> "subgroupBarrier();";
        };
    }

    static String exchange(ExchangeOp op, String... operands) {
        return switch (op) {
            case HARDWARE_SHUFFLE -> call("subgroupShuffle", operands[0], call("u32", operands[1]));
            case HARDWARE_BALLOT -> bitcast("i32", call("subgroupBallot", operands[0]) + "[" + operands[1] + "]");
            case SHUFFLE, BROADCAST, BALLOT, GROUP_BROADCAST -> throw notLowered(op);
        };
    }

    static IllegalStateException notLowered(Object operation) {
        return new IllegalStateException("Lowering has left " + operation + ", which WGSL lacks");
    }
}

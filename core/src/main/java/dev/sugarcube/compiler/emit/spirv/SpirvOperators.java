package dev.sugarcube.compiler.emit.spirv;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;

/** The instruction for each operation on values. */
record SpirvOperators(SpirvModule module, boolean forbidsContraction) {
    int unary(UnaryOp op, Type type, int operand) {
        int result = module.type(type);
        return switch (op) {
            case NOT -> module.op(Op.LOGICAL_NOT, result, operand);
            case NEGATE -> module.op(type.isFloat() ? Op.F_NEGATE : Op.S_NEGATE, result, operand);
            case BIT_COUNT -> module.op(Op.BIT_COUNT, result, operand);
            case REVERSE_BITS -> module.op(Op.BIT_REVERSE, result, operand);
            // Both searches give -1 for a zero.
            case LEADING_ZEROS ->
                module.op(
                        Op.I_SUB,
                        result,
                        module.constant(Constant.of(Integer.SIZE - 1)),
                        module.glsl(Spec.GLSL_FIND_HIGHEST_BIT, result, operand));
            case TRAILING_ZEROS ->
                module.glsl(
                        Spec.GLSL_U_MIN,
                        result,
                        module.glsl(Spec.GLSL_FIND_LOWEST_BIT, result, operand),
                        module.constant(Constant.of(Integer.SIZE)));
            case ABS -> module.glsl(Spec.GLSL_F_ABS, result, operand);
            case FLOOR -> module.glsl(Spec.GLSL_FLOOR, result, operand);
            case CEIL -> module.glsl(Spec.GLSL_CEIL, result, operand);
            case RINT -> module.glsl(Spec.GLSL_ROUND_EVEN, result, operand);
        };
    }

    int binary(BinaryOp op, Type type, int... operands) {
        return switch (op) {
            case ADD -> arithmetic(Op.I_ADD, Op.F_ADD, type, operands);
            case SUBTRACT -> arithmetic(Op.I_SUB, Op.F_SUB, type, operands);
            case MULTIPLY -> arithmetic(Op.I_MUL, Op.F_MUL, type, operands);
            case DIVIDE -> arithmetic(Op.S_DIV, Op.F_DIV, type, operands);
            case DIVIDE_UNSIGNED -> module.op(Op.U_DIV, module.type(type), operands);
            case REMAINDER_UNSIGNED -> module.op(Op.U_MOD, module.type(type), operands);
            case MIN -> module.glsl(Spec.GLSL_S_MIN, module.type(type), operands);
            case MAX -> module.glsl(Spec.GLSL_S_MAX, module.type(type), operands);
            case AND -> logic(Op.BITWISE_AND, Op.LOGICAL_AND, type, operands);
            case OR -> logic(Op.BITWISE_OR, Op.LOGICAL_OR, type, operands);
            case XOR -> logic(Op.BITWISE_XOR, Op.LOGICAL_NOT_EQUAL, type, operands);
            case SHIFT_LEFT -> module.op(Op.SHIFT_LEFT_LOGICAL, module.type(type), operands);
            case SHIFT_RIGHT -> module.op(Op.SHIFT_RIGHT_ARITHMETIC, module.type(type), operands);
            case SHIFT_RIGHT_UNSIGNED -> module.op(Op.SHIFT_RIGHT_LOGICAL, module.type(type), operands);
            case REMAINDER -> throw notLowered(op);
        };
    }

    private int arithmetic(Op forIntegers, Op forFloats, Type type, int... operands) {
        return type.isFloat()
                ? precise(module.op(forFloats, module.type(type), operands))
                : module.op(forIntegers, module.type(type), operands);
    }

    private int logic(Op forIntegers, Op forBooleans, Type type, int... operands) {
        return module.op(type == Type.BOOL ? forBooleans : forIntegers, module.type(type), operands);
    }

    /** Java rounds after every operation, so the driver may neither fuse nor reorder them. */
    private int precise(int result) {
        if (forbidsContraction) {
            module.decorate(result, Spec.DECORATION_NO_CONTRACTION);
        }
        return result;
    }

    int compare(Relation relation, boolean floats, int... operands) {
        Op op = switch (relation) {
            case EQUAL -> floats ? Op.F_ORD_EQUAL : Op.I_EQUAL;
            case NOT_EQUAL -> floats ? Op.F_UNORD_NOT_EQUAL : Op.I_NOT_EQUAL;
            case LESS -> floats ? Op.F_ORD_LESS_THAN : Op.S_LESS_THAN;
            case LESS_OR_EQUAL -> floats ? Op.F_ORD_LESS_THAN_EQUAL : Op.S_LESS_THAN_EQUAL;
            case GREATER -> floats ? Op.F_ORD_GREATER_THAN : Op.S_GREATER_THAN;
            case GREATER_OR_EQUAL -> floats ? Op.F_ORD_GREATER_THAN_EQUAL : Op.S_GREATER_THAN_EQUAL;
            case UNSIGNED_LESS -> Op.U_LESS_THAN;
            case UNSIGNED_GREATER_OR_EQUAL -> Op.U_GREATER_THAN_EQUAL;
        };
        return module.op(op, module.type(Type.BOOL), operands);
    }

    int convert(Type from, Type to, int operand) {
        Op toFloat = from.isFloat() ? Op.F_CONVERT : Op.CONVERT_S_TO_F;
        Op toInteger = from.isFloat() ? Op.CONVERT_F_TO_S : Op.S_CONVERT;
        return to.isFloat()
                ? precise(module.op(toFloat, module.type(to), operand))
                : module.op(toInteger, module.type(to), operand);
    }

    int call(MathFunction function, Type type, int... operands) {
        int result = module.type(type);
        return switch (function) {
            case SQRT -> precise(module.glsl(Spec.GLSL_SQRT, result, operands));
            case FMA, HARDWARE_MULTIPLY_ADD -> precise(module.glsl(Spec.GLSL_FMA, result, operands));
            case FROM_HALF -> {
                int pair = module.glsl(Spec.GLSL_UNPACK_HALF_2X16, module.vector(result, 2), operands);
                yield module.op(Op.COMPOSITE_EXTRACT, result, pair, 0);
            }
            case TO_HALF -> {
                int pair = module.op(
                        Op.COMPOSITE_CONSTRUCT, module.vector(module.type(Type.F32), 2), operands[0], operands[0]);
                yield module.glsl(Spec.GLSL_PACK_HALF_2X16, result, pair);
            }
            case DOT -> byteDot(Op.S_DOT, operands);
            case DOT_UNSIGNED -> byteDot(Op.U_DOT, operands);
            case DOT_MIXED -> byteDot(Op.S_U_DOT, operands);
            case HARDWARE_NEGATE -> module.op(Op.F_NEGATE, result, operands);
            case HARDWARE_MIN -> module.glsl(Spec.GLSL_F_MIN, result, operands);
            case HARDWARE_MAX -> module.glsl(Spec.GLSL_F_MAX, result, operands);
            case HARDWARE_SQRT -> module.glsl(Spec.GLSL_SQRT, result, operands);
            case HARDWARE_EXP2 -> module.glsl(Spec.GLSL_EXP2, result, operands);
            case HARDWARE_LOG2 -> module.glsl(Spec.GLSL_LOG2, result, operands);
            case HARDWARE_SIN -> module.glsl(Spec.GLSL_SIN, result, operands);
            case HARDWARE_COS -> module.glsl(Spec.GLSL_COS, result, operands);
            case HARDWARE_DIVIDE -> module.op(Op.F_DIV, result, operands);
            case HARDWARE_INVERSE_SQRT -> module.glsl(Spec.GLSL_INVERSE_SQRT, result, operands);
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

    /** The instructions that take the sum as well saturate, where Java wraps around. */
    private int byteDot(Op op, int... operands) {
        module.require(Spec.EXTENSION_INTEGER_DOT_PRODUCT);
        module.require(Spec.CAPABILITY_DOT_PRODUCT);
        module.require(Spec.CAPABILITY_DOT_PRODUCT_OF_PACKED_BYTES);
        int ints = module.type(Type.I32);
        return module.op(Op.I_ADD, ints, module.op(op, ints, operands[0], operands[1], Spec.PACKED_BYTES), operands[2]);
    }

    static IllegalStateException notLowered(Object operation) {
        return new IllegalStateException("Lowering has left " + operation + ", which SPIR-V lacks");
    }
}

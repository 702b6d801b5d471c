package dev.sugarcube.compiler.emit.ptx;

import static dev.sugarcube.compiler.emit.ptx.PtxModule.bits;
import static dev.sugarcube.compiler.emit.ptx.PtxModule.suffix;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.ExchangeOp;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;

/**
 * The instruction for each operation on values. Each one on floats names its rounding, since the assembler fuses only
 * those that do not.
 */
final class PtxOperators {
    private final PtxModule module;

    PtxOperators(PtxModule module) {
        this.module = module;
    }

    String unary(UnaryOp op, Type type, String operand) {
        String rounded = "." + suffix(type) + "." + suffix(type);
        return switch (op) {
            case NOT -> module.op(type, "not.pred", operand);
            case NEGATE -> module.op(type, "neg." + suffix(type), operand);
            case BIT_COUNT -> module.op(type, "popc.b32", operand);
            case LEADING_ZEROS -> module.op(type, "clz.b32", operand);
            case TRAILING_ZEROS -> module.op(type, "clz.b32", module.op(type, "brev.b32", operand));
            case REVERSE_BITS -> module.op(type, "brev.b32", operand);
            case ABS -> module.op(type, "abs." + suffix(type), operand);
            case FLOOR -> module.op(type, "cvt.rmi" + rounded, operand);
            case CEIL -> module.op(type, "cvt.rpi" + rounded, operand);
            case RINT -> module.op(type, "cvt.rni" + rounded, operand);
        };
    }

    String binary(BinaryOp op, Type type, String... operands) {
        String number = (type.isFloat() ? ".rn." : ".") + suffix(type);
        String extremum = (type.isFloat() ? ".NaN." : ".") + suffix(type);
        String instruction = switch (op) {
            case ADD -> "add" + number;
            case SUBTRACT -> "sub" + number;
            case MULTIPLY -> (type.isFloat() ? "mul" : "mul.lo") + number;
            case DIVIDE -> "div" + number;
            case DIVIDE_UNSIGNED -> "div.u" + type.bits();
            case REMAINDER_UNSIGNED -> "rem.u" + type.bits();
            case MIN -> "min" + extremum;
            case MAX -> "max" + extremum;
            case AND -> "and." + bits(type);
            case OR -> "or." + bits(type);
            case XOR -> "xor." + bits(type);
            case SHIFT_LEFT -> "shl." + bits(type);
            case SHIFT_RIGHT -> "shr" + number;
            case SHIFT_RIGHT_UNSIGNED -> "shr.u" + type.bits();
            case REMAINDER -> throw notLowered(op);
        };
        return module.op(type, instruction, operands);
    }

    String compare(Relation relation, Type type, String... operands) {
        String test = switch (relation) {
            case EQUAL -> "eq";
            case NOT_EQUAL -> type.isFloat() ? "neu" : "ne";
            case LESS, UNSIGNED_LESS -> "lt";
            case LESS_OR_EQUAL -> "le";
            case GREATER -> "gt";
            case GREATER_OR_EQUAL, UNSIGNED_GREATER_OR_EQUAL -> "ge";
        };
        return module.op(
                Type.BOOL, "setp." + test + "." + (relation.isUnsigned() ? "u" + type.bits() : suffix(type)), operands);
    }

    String select(Type type, String test, String ifTrue, String ifFalse) {
        if (type != Type.BOOL) {
            return module.op(type, "selp." + suffix(type), ifTrue, ifFalse, test);
        }
        String otherwise = binary(BinaryOp.AND, type, unary(UnaryOp.NOT, type, test), ifFalse);
        return binary(BinaryOp.OR, type, binary(BinaryOp.AND, type, test, ifTrue), otherwise);
    }

    String convert(Type from, Type to, String operand) {
        boolean isExact = from.isFloat() == to.isFloat() && to != Type.F32;
        String rounding = isExact ? "" : to.isFloat() ? ".rn" : ".rzi";
        return module.op(to, "cvt" + rounding + "." + suffix(to) + "." + suffix(from), operand);
    }

    String call(MathFunction function, Type type, String... operands) {
        return switch (function) {
            case SQRT -> module.op(type, "sqrt.rn." + suffix(type), operands);
            case FMA, HARDWARE_MULTIPLY_ADD -> module.op(type, "fma.rn." + suffix(type), operands);
            case FROM_HALF -> module.op(type, "cvt.f32.f16", module.lowHalf(operands[0]));
            case TO_HALF -> {
                String half = module.halfRegister();
                module.add("cvt.rn.f16.f32", half, operands[0]);
                yield module.widen(half, "u");
            }
            case DOT -> module.op(type, "dp4a.s32.s32", operands);
            case DOT_UNSIGNED -> module.op(type, "dp4a.u32.u32", operands);
            case DOT_MIXED -> module.op(type, "dp4a.s32.u32", operands);
            case HARDWARE_NEGATE -> module.op(type, "neg.f32", operands);
            case HARDWARE_MIN -> module.op(type, "min.f32", operands);
            case HARDWARE_MAX -> module.op(type, "max.f32", operands);
            case HARDWARE_SQRT -> type == Type.F64 ? moderateRoot(operands[0]) : approximate("sqrt", operands);
            case HARDWARE_EXP2 -> approximate("ex2", operands);
            case HARDWARE_LOG2 -> approximate("lg2", operands);
            case HARDWARE_SIN -> approximate("sin", operands);
            case HARDWARE_COS -> approximate("cos", operands);
            case HARDWARE_DIVIDE ->
                type == Type.F64 ? moderateQuotient(operands[0], operands[1]) : approximate("div", operands);
            case HARDWARE_INVERSE_SQRT -> approximate("rsqrt", operands);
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

    /** Keeping subnormals would put two products and a test round each of these. */
    private String approximate(String name, String... operands) {
        return module.op(Type.F32, name + ".approx.ftz.f32", operands);
    }

    /** The usual path of {@code div.rn}, without its test and its call for extreme exponents. */
    private String moderateQuotient(String dividend, String divisor) {
        String negated = module.op(Type.F64, "neg.f64", divisor);
        // An estimate that is a power of two would stall below the reciprocal of a significand of all ones.
        String estimate = module.op(Type.F64, "or.b64", module.op(Type.F64, "rcp.approx.ftz.f64", divisor), "1");
        String error = fused(negated, estimate, "1.0");
        String near = fused(estimate, fused(error, error, error), estimate);
        String reciprocal = fused(near, fused(negated, near, "1.0"), near);
        String quotient = binary(BinaryOp.MULTIPLY, Type.F64, dividend, reciprocal);
        return fused(reciprocal, fused(negated, quotient, dividend), quotient);
    }

    /** The same for a square root: a step of third order, and a correction by the exact remainder. */
    private String moderateRoot(String square) {
        String estimate = module.op(Type.F64, "rsqrt.approx.ftz.f64", square);
        String squared = binary(BinaryOp.MULTIPLY, Type.F64, estimate, estimate);
        String error = fused(module.op(Type.F64, "neg.f64", squared), square, "1.0");
        String inverse =
                fused(fused(error, "0.375", "0.5"), binary(BinaryOp.MULTIPLY, Type.F64, estimate, error), estimate);
        String root = binary(BinaryOp.MULTIPLY, Type.F64, inverse, square);
        String rest = fused(module.op(Type.F64, "neg.f64", root), root, square);
        return fused(rest, binary(BinaryOp.MULTIPLY, Type.F64, inverse, "0.5"), root);
    }

    private String fused(String... operands) {
        return module.op(Type.F64, "fma.rn.f64", operands);
    }

    String exchange(ExchangeOp op, String... operands) {
        // Lanes that a last, partial warp lacks count as having exited, so no lane waits for them.
        return switch (op) {
            case HARDWARE_SHUFFLE -> module.op(Type.I32, "shfl.sync.idx.b32", operands[0], operands[1], "31", "-1");
            case HARDWARE_BALLOT -> module.op(Type.I32, "vote.sync.ballot.b32", operands[0], "-1");
            case SHUFFLE, BROADCAST, BALLOT, GROUP_BROADCAST -> throw notLowered(op);
        };
    }

    static IllegalStateException notLowered(Object operation) {
        return new IllegalStateException("Lowering has left " + operation + ", which PTX lacks");
    }
}

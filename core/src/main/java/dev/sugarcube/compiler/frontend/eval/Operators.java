package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.compiler.frontend.heap.Checks;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import org.jspecify.annotations.Nullable;

/** The JVM's arithmetic, comparison and conversion instructions. */
final class Operators {
    private Operators() {}

    static boolean isThreeWayComparison(Opcode opcode) {
        return opcode.bytecode() >= Opcode.LCMP.bytecode() && opcode.bytecode() <= Opcode.DCMPG.bytecode();
    }

    static int resultIfUnordered(Opcode comparison) {
        return comparison == Opcode.FCMPG || comparison == Opcode.DCMPG ? 1 : -1;
    }

    static Element element(TypeKind kind) {
        return Element.valueOf(kind.name());
    }

    static Value convert(Builder ir, Value value, Element to) {
        return ir.narrow(to, ir.convert(to.type(), value));
    }

    static @Nullable State execute(Builder ir, State state, Opcode opcode) {
        Value right = state.popValue();
        if (opcode.bytecode() >= Opcode.INEG.bytecode() && opcode.bytecode() <= Opcode.DNEG.bytecode()) {
            state.push(ir.unary(UnaryOp.NEGATE, right));
            return state;
        }
        Value left = state.popValue();
        if (isThreeWayComparison(opcode)) {
            int unordered = resultIfUnordered(opcode);
            Value opposite = ir.compare(unordered > 0 ? Relation.LESS : Relation.GREATER, left, right);
            Value unequal = ir.select(opposite, Constant.of(-unordered), Constant.of(unordered));
            state.push(ir.select(ir.compare(Relation.EQUAL, left, right), Constant.of(0), unequal));
            return state;
        }
        BinaryOp op = binary(opcode);
        if (!Checks.divisor(ir, state, op, left, right)) {
            return null;
        }
        state.push(opcode == Opcode.ISUB ? Differences.of(ir, left, right) : ir.binary(op, left, right));
        return state;
    }

    private static BinaryOp binary(Opcode opcode) {
        return switch (opcode) {
            case IADD, LADD, FADD, DADD -> BinaryOp.ADD;
            case ISUB, LSUB, FSUB, DSUB -> BinaryOp.SUBTRACT;
            case IMUL, LMUL, FMUL, DMUL -> BinaryOp.MULTIPLY;
            case IDIV, LDIV, FDIV, DDIV -> BinaryOp.DIVIDE;
            case IREM, LREM, FREM, DREM -> BinaryOp.REMAINDER;
            case IAND, LAND -> BinaryOp.AND;
            case IOR, LOR -> BinaryOp.OR;
            case IXOR, LXOR -> BinaryOp.XOR;
            case ISHL, LSHL -> BinaryOp.SHIFT_LEFT;
            case ISHR, LSHR -> BinaryOp.SHIFT_RIGHT;
            case IUSHR, LUSHR -> BinaryOp.SHIFT_RIGHT_UNSIGNED;
            default -> throw new IllegalArgumentException("Not a binary operator: " + opcode);
        };
    }
}

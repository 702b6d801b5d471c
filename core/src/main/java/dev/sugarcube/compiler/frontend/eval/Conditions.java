package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.heap.ReferenceEquality;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.lang.classfile.Opcode;
import org.jspecify.annotations.Nullable;

/** The tests of conditional branches. */
final class Conditions {
    private Conditions() {}

    static boolean testsOneInt(Opcode branch) {
        return branch.bytecode() >= Opcode.IFEQ.bytecode() && branch.bytecode() <= Opcode.IFLE.bytecode();
    }

    /**
     * Pops a branch's operands and returns whether it is taken.
     *
     * @param comparison the three-way comparison that feeds the branch and has not been evaluated, if any
     */
    static Value of(Heap heap, State state, Opcode branch, @Nullable Opcode comparison) {
        Builder ir = heap.ir;
        Relation relation = relation(branch);
        if (branch == Opcode.IFNULL || branch == Opcode.IFNONNULL) {
            state.push(new Null());
        } else if (comparison == null && testsOneInt(branch)) {
            state.push(Constant.of(0));
        }
        Operand right = state.pop();
        Operand left = state.pop();
        if (!(left instanceof Primitive(var a) && right instanceof Primitive(var b))) {
            Value same = Choices.select(
                    ir,
                    left,
                    first -> Choices.select(ir, right, second -> ReferenceEquality.same(heap, state, first, second)));
            return relation == Relation.EQUAL ? same : ir.not(same);
        }
        boolean takenIfUnordered = comparison != null && relation.holds(Operators.resultIfUnordered(comparison), 0);
        return a.type().isFloat() && takenIfUnordered
                ? ir.not(ir.compare(relation.negated(), a, b))
                : ir.compare(relation, a, b);
    }

    private static Relation relation(Opcode branch) {
        return switch (branch) {
            case IFEQ, IF_ICMPEQ, IF_ACMPEQ, IFNULL -> Relation.EQUAL;
            case IFNE, IF_ICMPNE, IF_ACMPNE, IFNONNULL -> Relation.NOT_EQUAL;
            case IFLT, IF_ICMPLT -> Relation.LESS;
            case IFLE, IF_ICMPLE -> Relation.LESS_OR_EQUAL;
            case IFGT, IF_ICMPGT -> Relation.GREATER;
            case IFGE, IF_ICMPGE -> Relation.GREATER_OR_EQUAL;
            default -> throw new IllegalArgumentException("Not a conditional branch: " + branch);
        };
    }
}

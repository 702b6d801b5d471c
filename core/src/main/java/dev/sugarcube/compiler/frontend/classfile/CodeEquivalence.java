package dev.sugarcube.compiler.frontend.classfile;

import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.constantpool.DynamicConstantPoolEntry;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Tells whether two versions of a method are equivalent, by walking both in lockstep. They may differ as JaCoCo and the JVM's
 * redefinition make them: in the order of blocks, the sense of branches, and the numbers of variables and constants.
 */
final class CodeEquivalence {
    private record Position(int first, int second) {}

    private final Map<Integer, Integer> secondSlots = new HashMap<>();
    private final Map<Integer, Integer> firstSlots = new HashMap<>();

    private CodeEquivalence() {}

    /** @param linkAlike whether two dynamic entries of one name and type have the same bootstrap method and arguments */
    static boolean holds(
            Bytecode first,
            Bytecode second,
            int parameterSlots,
            BiPredicate<DynamicConstantPoolEntry, DynamicConstantPoolEntry> linkAlike) {
        CodeEquivalence renaming = new CodeEquivalence();
        for (int slot = 0; slot < parameterSlots; slot++) {
            renaming.pairs(slot, slot);
        }
        Set<Position> seen = new HashSet<>();
        Deque<Position> unvisited = new ArrayDeque<>(List.of(new Position(0, 0)));
        while (!unvisited.isEmpty()) {
            Position next = unvisited.pop();
            Position at = new Position(pastJumps(first, next.first()), pastJumps(second, next.second()));
            if (!seen.add(at)) {
                continue;
            }
            Instruction a = first.get(at.first());
            Instruction b = second.get(at.second());
            var dynamic = Bytecode.dynamicEntryOf(a);
            var other = Bytecode.dynamicEntryOf(b);
            if (!meaning(a).equals(meaning(b))
                    || !renaming.pairs(slotOf(a), slotOf(b))
                    || (dynamic != null && other != null && !linkAlike.test(dynamic, other))) {
                return false;
            }
            List<Integer> afterFirst = successors(first, at.first());
            List<Integer> afterSecond = successors(second, at.second());
            for (int i = 0; i < afterFirst.size(); i++) {
                unvisited.push(new Position(afterFirst.get(i), afterSecond.get(i)));
            }
        }
        return true;
    }

    private boolean pairs(int first, int second) {
        return secondSlots.computeIfAbsent(first, _ -> second) == second
                && firstSlots.computeIfAbsent(second, _ -> first) == first;
    }

    private static int slotOf(Instruction instruction) {
        return instruction instanceof LoadInstruction load ? load.slot() : Bytecode.assignedSlot(instruction);
    }

    private static int pastJumps(Bytecode code, int start) {
        int index = start;
        // A cycle of gotos has no final target.
        for (int steps = 0; steps < code.size() && isGoto(code.get(index)); steps++) {
            index = code.targetsOf(code.get(index)).getFirst();
        }
        return index;
    }

    private static boolean isGoto(Instruction instruction) {
        return instruction.opcode() == Opcode.GOTO || instruction.opcode() == Opcode.GOTO_W;
    }

    /** Opcodes come in pairs, of a test and its opposite. This numbers them so that each pair starts at an even number. */
    private static int testOf(Instruction branch) {
        int opcode = branch.opcode().bytecode();
        return opcode >= Opcode.IFNULL.bytecode() ? opcode : opcode - Opcode.IFEQ.bytecode();
    }

    private static List<Integer> successors(Bytecode code, int index) {
        Instruction instruction = code.get(index);
        List<Integer> successors = code.successorsOf(index);
        return instruction instanceof BranchInstruction && testOf(instruction) % 2 == 1
                ? successors.reversed()
                : successors;
    }

    /** Equal for instructions that do the same, apart from their variables and where they jump. */
    private static Object meaning(Instruction instruction) {
        Opcode opcode = instruction.opcode();
        return switch (instruction) {
            case LoadInstruction load -> List.of(opcode.kind(), load.typeKind());
            case StoreInstruction store -> List.of(opcode.kind(), store.typeKind());
            case IncrementInstruction increment -> List.of(opcode.kind(), increment.constant());
            case BranchInstruction _ -> List.of(opcode.kind(), isGoto(instruction) ? -1 : testOf(instruction) / 2);
            case TableSwitchInstruction _, LookupSwitchInstruction _ ->
                Bytecode.casesOf(instruction).stream()
                        .map(SwitchCase::caseValue)
                        .toList();
            case ConstantInstruction.LoadConstantInstruction load -> PoolEntries.meaning(load.constantEntry());
            case ConstantInstruction.ArgumentConstantInstruction constant -> constant.constantValue();
            case FieldInstruction access -> List.of(opcode, access.field());
            case InvokeInstruction call -> List.of(opcode, call.method());
            case InvokeDynamicInstruction site -> PoolEntries.meaning(site.invokedynamic());
            case NewObjectInstruction allocation -> List.of(opcode, allocation.className());
            case NewPrimitiveArrayInstruction allocation -> List.of(opcode, allocation.typeKind());
            case NewReferenceArrayInstruction allocation -> List.of(opcode, allocation.componentType());
            case NewMultiArrayInstruction allocation ->
                List.of(opcode, allocation.arrayType(), allocation.dimensions());
            case TypeCheckInstruction check -> List.of(opcode, check.type());
            default -> opcode;
        };
    }
}

package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.heap.ArrayAccess;
import dev.sugarcube.compiler.frontend.heap.Checks;
import dev.sugarcube.compiler.frontend.heap.Fields;
import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.heap.LocalArrays;
import dev.sugarcube.compiler.frontend.intrinsics.Bootstraps;
import dev.sugarcube.compiler.frontend.intrinsics.Exceptions;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ConvertInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.NopInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates the instructions that do not jump, as they stand in the code of one class. */
final class Instructions {
    private final Evaluation evaluator;
    private final Links links;
    private final Heap heap;
    private final Builder ir;
    private final Class<?> from;

    Instructions(Evaluation evaluator, Links links, Class<?> from) {
        this.links = links;
        this.evaluator = evaluator;
        this.heap = evaluator.heap();
        this.ir = heap.ir;
        this.from = from;
    }

    /** Returns the state after the instruction, or null if no item gets past it. */
    @Nullable
    State execute(Instruction instruction, State state) {
        switch (instruction) {
            case LoadInstruction load -> state.push(state.narrowed(state.local(load.slot())));
            case StoreInstruction store -> state.setLocal(store.slot(), state.pop());
            case ConstantInstruction constant -> state.push(constant(constant, state));
            case IncrementInstruction increment -> {
                Value value = state.local(increment.slot()).value();
                state.setLocal(increment.slot(), new Primitive(ir.plus(value, increment.constant())));
            }
            case ConvertInstruction convert ->
                state.push(Operators.convert(ir, state.popValue(), Operators.element(convert.toType())));
            case StackInstruction stack -> shuffle(stack.opcode(), state);
            case NewObjectInstruction allocation ->
                state.push(
                        Fields.allocate(heap, state, load(allocation.className().asSymbol())));
            case NopInstruction _ -> {}
            default -> {
                return executeFallible(instruction, state);
            }
        }
        return state;
    }

    private @Nullable State executeFallible(Instruction instruction, State state) {
        return switch (instruction) {
            case OperatorInstruction operator ->
                operator.opcode() == Opcode.ARRAYLENGTH
                        ? ArrayAccess.length(heap, state, state.pop())
                        : Operators.execute(ir, state, operator.opcode());
            case ArrayLoadInstruction _ -> ArrayAccess.load(heap, state, state.pop(2));
            case ArrayStoreInstruction _ -> ArrayAccess.store(heap, state, state.pop(3));
            case FieldInstruction access -> Fields.access(heap, state, access.opcode(), links.resolve(access, from));
            case InvokeInstruction call -> invoke(call, state);
            case InvokeDynamicInstruction call -> Bootstraps.invoke(evaluator, state, call, from);
            case NewPrimitiveArrayInstruction allocation ->
                newArray(
                        state,
                        Operators.element(allocation.typeKind()).javaType().arrayType(),
                        1);
            case NewReferenceArrayInstruction allocation ->
                newArray(state, load(allocation.componentType().asSymbol()).arrayType(), 1);
            case NewMultiArrayInstruction allocation ->
                newArray(state, load(allocation.arrayType().asSymbol()), allocation.dimensions());
            case TypeCheckInstruction check -> typeCheck(check, state);
            case ThrowInstruction _ -> Exceptions.raise(evaluator, state);
            case MonitorInstruction _ -> monitor(state);
            default ->
                throw new Refusal(
                        "A kernel cannot use the instruction " + instruction.opcode(),
                        "compile the class for Java 8 or later.");
        };
    }

    private @Nullable State invoke(InvokeInstruction call, State state) {
        boolean isStatic = call.opcode() == Opcode.INVOKESTATIC;
        List<Operand> arguments = state.pop(call.typeSymbol().parameterCount() + (isStatic ? 0 : 1));
        JavaMethod resolved = links.resolve(call, from);
        boolean isSpecial = call.opcode() == Opcode.INVOKESPECIAL;
        if (evaluator.deferral.concerns(resolved, isStatic || isSpecial ? null : arguments.getFirst())) {
            return evaluator.deferral.call(
                    state,
                    resolved,
                    arguments,
                    isSpecial,
                    (path, given) -> dispatch(path, resolved, given, isStatic || isSpecial));
        }
        return dispatch(state, resolved, arguments, isStatic || isSpecial);
    }

    private @Nullable State dispatch(State state, JavaMethod resolved, List<Operand> arguments, boolean isExact) {
        return isExact ? evaluator.call(state, resolved, arguments) : evaluator.callVirtual(state, resolved, arguments);
    }

    private Class<?> load(ClassDesc name) {
        return Linker.load(name, from);
    }

    private @Nullable State newArray(State state, Class<?> type, int dimensions) {
        return LocalArrays.create(heap, state, type, state.pop(dimensions));
    }

    private Operand constant(ConstantInstruction instruction, State state) {
        if (instruction.opcode() == Opcode.ACONST_NULL) {
            return new Null();
        }
        return switch (instruction.constantValue()) {
            case Number number -> new Primitive(Constant.ofBoxed(number));
            case String text -> heap.createString(state, text);
            case ClassDesc type -> heap.captures.named(load(type));
            default ->
                throw new Refusal(
                        "A kernel cannot use the constant " + instruction.constantValue() + ", which needs the JVM",
                        "compute the value before the launch, and capture it.");
        };
    }

    private static State monitor(State state) {
        if (!Evaluation.isOwnLock(state.pop())) {
            throw Refusal.synchronization("use a synchronized block on an object that it has not made");
        }
        return state;
    }

    private @Nullable State typeCheck(TypeCheckInstruction check, State state) {
        Class<?> type = load(check.type().asSymbol());
        Operand reference = state.pop();
        if (check.opcode() == Opcode.INSTANCEOF) {
            Value passes = Choices.select(ir, reference, ref -> Constant.of(ref.isInstanceOf(type)));
            state.push(ir.select(passes, Constant.of(1), Constant.of(0)));
            return state;
        }
        return Checks.cast(ir, state, reference, type);
    }

    private static void shuffle(Opcode opcode, State state) {
        boolean wide =
                opcode == Opcode.POP2 || opcode == Opcode.DUP2 || opcode == Opcode.DUP2_X1 || opcode == Opcode.DUP2_X2;
        List<Operand> top = popSlots(state, wide ? 2 : 1);
        List<Operand> below = popSlots(
                state,
                switch (opcode) {
                    case SWAP, DUP_X1, DUP2_X1 -> 1;
                    case DUP_X2, DUP2_X2 -> 2;
                    default -> 0;
                });
        if (opcode != Opcode.POP && opcode != Opcode.POP2) {
            top.forEach(state::push);
            below.forEach(state::push);
            if (opcode != Opcode.SWAP) {
                top.forEach(state::push);
            }
        }
    }

    private static List<Operand> popSlots(State state, int count) {
        List<Operand> popped = new ArrayList<>();
        for (int slots = 0; slots < count; slots += slots(popped.getFirst())) {
            popped.addFirst(state.pop());
        }
        return popped;
    }

    private static int slots(Operand operand) {
        return operand instanceof Primitive(var value) && value.type().bits() == 64 ? 2 : 1;
    }
}

package dev.sugarcube.frontend;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.ir.Builder;
import dev.sugarcube.ir.Constant;
import dev.sugarcube.ir.Relation;
import dev.sugarcube.ir.Site;
import dev.sugarcube.ir.Value;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Evaluates one call of a method, turning its control flow into blocks, loops and branches. */
final class MethodEvaluator {
    /** A block that is still to be evaluated, right where the IR stands. */
    private record Next(BasicBlock block, State state) {}

    private final Evaluation evaluation;
    private final Builder ir;
    private final JavaMethod method;
    private final Structure structure;
    private final int maxLocals;
    private final @Nullable Site caller;
    private final boolean callerThrows;
    private final Join returned;
    private final Instructions instructions;
    private final Map<BasicBlock, Join> followers = new HashMap<>();
    private final Map<BasicBlock, LoopHead> loops = new HashMap<>();

    private MethodEvaluator(Evaluation evaluation, JavaMethod method, Join returned) {
        this.evaluation = evaluation;
        this.ir = evaluation.ir;
        this.method = method;
        this.structure = method.structure();
        this.maxLocals = method.maxLocals();
        this.caller = evaluation.entry == null ? null : ir.site();
        this.callerThrows = evaluation.throwing;
        this.returned = returned;
        this.instructions = new Instructions(evaluation, method.owner());
    }

    /** Inlines a call. Returns the caller's state with any result on its stack, or null if the call never returns. */
    static @Nullable State inline(Evaluation evaluation, State caller, JavaMethod method, List<Operand> arguments) {
        if (method.is(Modifier.NATIVE | Modifier.ABSTRACT)) {
            throw Refusal.needsJvm(method.toString());
        }
        if (method.is(Modifier.SYNCHRONIZED)) {
            throw Instructions.synchronization("call the synchronized method " + method);
        }
        if (!method.structure().isReducible()) {
            throw new Refusal(
                    "A kernel cannot call " + method + ", which has a loop with two entries",
                    "use the class as the Java compiler wrote it, not obfuscated or transformed.");
        }
        if (method.is(Modifier.STATIC) || method.name().equals(ConstantDescs.INIT_NAME)) {
            Linker.initialize(method.owner());
        }
        evaluation.enterCall(method);
        State callee = caller.enter(method.maxLocals());
        int slot = 0;
        for (Operand argument : arguments) {
            callee.setLocal(slot, argument);
            slot += Instructions.slots(argument);
        }
        Site site = evaluation.ir.site();
        boolean throwing = evaluation.throwing;
        State result = Join.of(evaluation, returned -> {
            MethodEvaluator evaluator = new MethodEvaluator(evaluation, method, returned);
            evaluator.run(evaluator.enter(evaluator.structure.entry(), callee));
        });
        evaluation.ir.at(site);
        evaluation.throwing = throwing;
        evaluation.leaveCall();
        return result == null ? null : caller.resume(result);
    }

    /** Evaluates a block and all that it dominates. What comes last is a loop here, to keep the Java stack shallow. */
    private void run(@Nullable Next first) {
        for (Next next = first; next != null; ) {
            BasicBlock block = next.block();
            State state = next.state();
            next = structure.isLoopHeader(block)
                    ? before(structure.afterLoop(block), () -> loop(block, state))
                    : body(block, state);
        }
    }

    private @Nullable Next loop(BasicBlock header, State entry) {
        at(header, 0);
        LoopHead head = new LoopHead(evaluation, entry, structure.localsAssignedInLoop(header));
        loops.put(header, head);
        head.evaluate(top -> run(body(header, top)));
        return null;
    }

    /** Evaluates code that may jump to the followers, then those in turn, and leaves the last to the caller. */
    private @Nullable Next before(List<BasicBlock> lastFirst, Supplier<@Nullable Next> code) {
        if (lastFirst.isEmpty()) {
            return code.get();
        }
        BasicBlock follower = lastFirst.getFirst();
        State joined = Join.of(evaluation, join -> {
            followers.put(follower, join);
            run(before(lastFirst.subList(1, lastFirst.size()), code));
        });
        return joined == null ? null : new Next(follower, joined);
    }

    private @Nullable Next body(BasicBlock block, State entry) {
        int count = block.instructions.size();
        boolean jumps = isJump(block.last());
        // The JVM compares longs and floats in two steps, which are one comparison here.
        boolean fused = count > 1
                && block.last() instanceof BranchInstruction
                && Operators.isThreeWayComparison(
                        block.instructions.get(count - 2).opcode())
                && Conditions.testsOneInt(block.last().opcode());
        State state = entry;
        for (int i = 0; i < count - (fused ? 2 : jumps ? 1 : 0); i++) {
            at(block, i);
            state = instructions.execute(block.instructions.get(i), state);
            if (state == null) {
                return null;
            }
        }
        at(block, count - 1);
        State exit = state;
        return before(
                structure.afterBlock(block),
                () -> leave(
                        block, exit, fused ? block.instructions.get(count - 2).opcode() : null));
    }

    private static boolean isJump(Instruction instruction) {
        return switch (instruction.opcode().kind()) {
            case BRANCH, TABLE_SWITCH, LOOKUP_SWITCH, RETURN -> true;
            default -> false;
        };
    }

    private void at(BasicBlock block, int index) {
        if (!LongRange.class.isAssignableFrom(method.owner())) {
            evaluation.step(new Site(method.frame(block.lines.get(index)), caller));
        }
        evaluation.throwing = callerThrows || block.onlyThrows;
        if (block.handled.get(index)) {
            throw new Refusal(
                    "A kernel cannot use try, catch or finally",
                    "test for the bad case with an if, or catch the KernelFaultException around the launch.");
        }
    }

    private @Nullable Next leave(BasicBlock block, State state, @Nullable Opcode comparison) {
        Instruction last = block.last();
        if (last instanceof ReturnInstruction exit) {
            returned.arrive(state.keepTop(exit.typeKind() == TypeKind.VOID ? 0 : 1));
            return null;
        }
        if (last instanceof TableSwitchInstruction || last instanceof LookupSwitchInstruction) {
            Value key = state.popValue();
            List<SwitchCase> cases = FlowGraph.casesOf(last);
            arms(block, state, key, cases, 0, cases.size());
            return ir.isReachable() ? jump(block, block.successors.getFirst(), state) : null;
        }
        if (block.successors.size() == 1) {
            return jump(block, block.successors.getFirst(), state);
        }
        Value test = Conditions.of(evaluation, state, last.opcode(), comparison);
        BasicBlock taken = block.successors.getFirst();
        BasicBlock skipped = block.successors.getLast();
        // Each arm ends in a jump, so only one need be nested: a throw, where checks are looked for, or the smaller.
        boolean nestsTaken = nestingCost(block, taken) <= nestingCost(block, skipped);
        ir.when(nestsTaken ? test : ir.not(test), () -> run(jump(block, nestsTaken ? taken : skipped, state.copy())));
        return ir.isReachable() ? jump(block, nestsTaken ? skipped : taken, state) : null;
    }

    private int nestingCost(BasicBlock from, BasicBlock target) {
        if (target.order <= from.order) {
            return 1;
        }
        return structure.isFollower(target) ? 0 : target.onlyThrows ? -1 : structure.weight(target);
    }

    /** A binary search among some cases of a switch, which falls through if none matches. */
    private void arms(BasicBlock block, State state, Value key, List<SwitchCase> cases, int from, int to) {
        if (to - from > 4) {
            int middle = (from + to) / 2;
            ir.branch(
                    ir.compare(Relation.LESS, key, Constant.of(cases.get(middle).caseValue())),
                    () -> arms(block, state, key, cases, from, middle),
                    () -> arms(block, state, key, cases, middle, to));
            return;
        }
        for (int i = from; i < to && ir.isReachable(); i++) {
            BasicBlock target = block.successors.get(i + 1);
            ir.when(
                    ir.compare(Relation.EQUAL, key, Constant.of(cases.get(i).caseValue())),
                    () -> run(jump(block, target, state.copy())));
        }
    }

    private @Nullable Next jump(BasicBlock from, BasicBlock target, State state) {
        Next next = enter(target, state);
        if (target.order <= from.order) {
            requireNonNull(loops.get(target)).repeat(state);
        } else if (structure.isFollower(target)) {
            requireNonNull(followers.get(target)).arrive(state);
        } else {
            return next;
        }
        return null;
    }

    private Next enter(BasicBlock block, State state) {
        state.keepLocals(block.liveLocals, maxLocals);
        return new Next(block, state);
    }
}

package dev.sugarcube.compiler.frontend.eval;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.BasicBlock;
import dev.sugarcube.compiler.frontend.classfile.Bytecode;
import dev.sugarcube.compiler.frontend.classfile.ControlStructure;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.heap.MergePoint;
import dev.sugarcube.compiler.frontend.intrinsics.ThrowPath;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Catcher;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Evaluates one call of a method, turning its control flow into blocks, loops and branches. */
final class MethodEvaluator {
    /** A block that is still to be evaluated, right where the IR stands. */
    private record Next(BasicBlock block, State state) {}

    private final Evaluation evaluation;
    private final Heap heap;
    private final Builder ir;
    private final JavaMethod method;
    private final ControlStructure structure;
    private final Bytecode code;
    private final int maxLocals;
    private final @Nullable Site caller;
    private final boolean isHidden;
    private final ThrowPath.Position callerPath;
    private final @Nullable Catcher callerCatcher;
    private final MergePoint returned;
    private final Instructions instructions;
    private final Map<BasicBlock, MergePoint> followers = new HashMap<>();

    /** See {@link Catcher#brought}. Each evaluation of a handler starts with none. */
    private final Map<BasicBlock, Map<Object, List<Instance>>> brought = new HashMap<>();

    /** For each loop's header, what takes the states that jump back to it. */
    private final Map<BasicBlock, Consumer<State>> loops = new HashMap<>();

    private final Map<BasicBlock, UnrolledLoop> unrolling = new HashMap<>();

    /** That of the latest instruction. */
    private @Nullable Site site;

    /** Whether the code at hand is part of a {@link Deferral#finish}. */
    private boolean isFinishing;

    private MethodEvaluator(
            Evaluation evaluation, JavaMethod method, MergePoint returned, @Nullable Catcher callerCatcher) {
        this.evaluation = evaluation;
        this.heap = evaluation.heap();
        this.ir = heap.ir;
        this.method = method;
        this.structure = method.structure();
        this.code = method.bytecode();
        this.maxLocals = method.maxLocals();
        this.caller = heap.budget.firstSite() == null ? null : ir.site().ofOneCall();
        this.isHidden = HiddenFrames.contains(method.owner());
        this.callerPath = evaluation.throwPath().position();
        this.callerCatcher = callerCatcher;
        this.returned = returned;
        this.instructions = new Instructions(evaluation, evaluation.links, method.owner());
    }

    /** Returns the caller's state with any result on its stack, or null if the call never returns. */
    static @Nullable State evaluate(Evaluation evaluation, State caller, JavaMethod method, List<Operand> arguments) {
        Heap heap = evaluation.heap();
        State callee = caller.enter(method.maxLocals());
        for (int i = 0; i < arguments.size(); i++) {
            int slot = method.slotOf(i);
            if (method.bytecode().isComptime(slot, 0)) {
                heap.constants.requireComptime(caller, arguments.get(i));
            }
            callee.setLocal(slot, arguments.get(i));
        }
        Site site = heap.ir.site();
        ThrowPath.Position position = evaluation.throwPath().position();
        State result = MergePoint.of(heap, returned -> {
            MethodEvaluator evaluator = new MethodEvaluator(evaluation, method, returned, caller.catcher());
            evaluator.run(evaluator.enter(evaluator.structure.entry(), callee));
        });
        heap.ir.at(site);
        evaluation.throwPath().moveTo(position);
        return result == null ? null : caller.resume(result);
    }

    /** Evaluates a block and all that it dominates. What comes last is a loop here, to keep the Java stack shallow. */
    private void run(@Nullable Next first) {
        for (Next next = first; next != null; ) {
            BasicBlock block = next.block();
            State state = next.state();
            if (!block.mayReturn && block.endsInThrow && !isFinishing && finish(next)) {
                return;
            }
            next = structure.isLoopHeader(block)
                    ? before(structure.afterLoop(block), () -> loop(block, state))
                    : body(block, state);
        }
    }

    /** Evaluates code that can only throw, and returns true, if that exception leaves the kernel. */
    private boolean finish(Next next) {
        at(next.block(), 0);
        if (callerCatcher != null || !evaluation.throwPath().leavesKernel()) {
            return false;
        }
        isFinishing = true;
        try {
            evaluation.deferral.finish(method, next.block(), next.state(), () -> run(next));
        } finally {
            isFinishing = false;
        }
        return true;
    }

    private @Nullable Next loop(BasicBlock header, State entry) {
        at(header, 0);
        var loop = new Unrolling.Loop(header, caller);
        boolean isAsked = structure.asksToUnroll(header);
        if (!isAsked && !evaluation.unrolling.isWanted(loop, method) && rolled(loop, entry)) {
            return null;
        }
        UnrolledLoop passes = new UnrolledLoop(heap, isAsked);
        loops.put(header, passes::repeat);
        unrolling.put(header, passes);
        boolean unrolled = passes.evaluate(entry, top -> run(body(header, top)));
        unrolling.remove(header);
        if (!unrolled) {
            evaluation.unrolling.giveUp(loop);
            rolled(loop, entry);
        }
        return null;
    }

    /** Appends the loop as a loop, unless it turns out that it should be unrolled. */
    private boolean rolled(Unrolling.Loop loop, State entry) {
        LoopFixpoint head = new LoopFixpoint(
                heap, evaluation.unrolling, entry.copy(), loop, structure.localsAssignedInLoop(loop.header()));
        loops.put(loop.header(), head::repeat);
        LoopSummary outer = evaluation.loopSummary;
        evaluation.loopSummary = outer.next(loop);
        boolean isAppended = head.evaluate(evaluation.loopSummary, top -> run(body(loop.header(), top)));
        evaluation.loopSummary = outer;
        return isAppended;
    }

    /** Evaluates code that may jump to the followers, then those in turn, and leaves the last to the caller. */
    private @Nullable Next before(List<BasicBlock> lastFirst, Supplier<@Nullable Next> leader) {
        if (lastFirst.isEmpty()) {
            return leader.get();
        }
        BasicBlock follower = lastFirst.getFirst();
        State joined = MergePoint.of(heap, join -> {
            followers.put(follower, join);
            brought.remove(follower);
            run(before(lastFirst.subList(1, lastFirst.size()), leader));
        });
        return joined == null ? null : new Next(follower, joined);
    }

    private @Nullable Next body(BasicBlock block, State entry) {
        List<BasicBlock> placed = structure.afterBlock(block);
        // The block's own instructions may jump to its handlers, and so lie within what those follow.
        int early = 0;
        for (BasicBlock.Catch handler : block.catches) {
            early = Math.max(early, placed.indexOf(handler.target()) + 1);
        }
        List<BasicBlock> late = placed.subList(early, placed.size());
        return early == 0
                ? execute(block, entry, placed)
                : before(placed.subList(0, early), () -> execute(block, entry, late));
    }

    private @Nullable Next execute(BasicBlock block, State entry, List<BasicBlock> placed) {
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
            Instruction instruction = block.instructions.get(i);
            state.setCatcher(callerCatcher);
            if (!block.catches.isEmpty()) {
                state.setCatcher(new Handlers(
                        heap,
                        method.owner(),
                        block,
                        state.locals(maxLocals),
                        to -> brought.computeIfAbsent(to, _ -> new HashMap<>()),
                        (to, path) -> jump(block, to, path)));
            }
            state = instructions.execute(instruction, state);
            if (state == null) {
                return null;
            }
            int assigned = Bytecode.assignedSlot(instruction);
            if (assigned >= 0 && code.isComptime(assigned, block.start + i + 1)) {
                heap.constants.requireComptime(state, state.local(assigned));
            }
        }
        at(block, count - 1);
        State exit = state;
        return before(
                placed,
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
        if (!isHidden) {
            int line = code.line(block.start + index);
            site = site != null && site.frame().getLineNumber() == line ? site : new Site(method.frame(line), caller);
            heap.budget.step(site);
        }
        evaluation.throwPath().enter(method, block, callerPath, callerCatcher != null);
        if (code.hasUnknownHandlers()) {
            throw new Refusal(
                    "No class file has the version of " + method + " that the JVM runs, and the JVM does not give out"
                            + " what its try covers",
                    "restart the program if the class was rebuilt. Otherwise have its loader serve the bytes that it"
                            + " defines, or keep agents away from the class.");
        }
    }

    private @Nullable Next leave(BasicBlock block, State state, @Nullable Opcode comparison) {
        Instruction last = block.last();
        if (last instanceof ReturnInstruction exit) {
            returned.arrive(state.keepTop(exit.typeKind() == TypeKind.VOID ? 0 : 1));
            return null;
        }
        if (evaluation.isInRecursion() && block.returnsTestedCall()) {
            returned.arrive(state.keepTop(1));
            return null;
        }
        if (last instanceof TableSwitchInstruction || last instanceof LookupSwitchInstruction) {
            Value key = state.popValue();
            List<SwitchCase> cases = Bytecode.casesOf(last);
            Narrowing narrowing = Narrowing.of(state, key);
            if (narrowing != null) {
                return armsByOption(block, state, narrowing, cases);
            }
            arms(block, state, key, cases, 0, cases.size());
            return ir.isReachable() ? jump(block, block.successors.getFirst(), state) : null;
        }
        if (block.successors.size() == 1) {
            return jump(block, block.successors.getFirst(), state);
        }
        Value test = Conditions.of(heap, state, last.opcode(), comparison);
        BasicBlock taken = block.successors.getFirst();
        BasicBlock skipped = block.successors.getLast();
        unrolling.forEach((header, loop) -> {
            if (structure.isInLoop(header, taken) != structure.isInLoop(header, skipped)) {
                loop.mayLeave(test);
            }
        });
        if (test instanceof Constant known) {
            return jump(block, known.bits() != 0 ? taken : skipped, state);
        }
        // Each arm ends in a jump, so only one need be nested: a throw, where checks are looked for, or the smaller.
        boolean nestsTaken = nestingCost(block, taken) <= nestingCost(block, skipped);
        State nested = state.copy();
        Narrowing narrowing = Narrowing.of(state, test);
        if (narrowing != null) {
            Map<Boolean, Set<Ref>> options = narrowing.groupedBy(outcome -> outcome.bits() != 0);
            if (options.size() == 1) {
                return jump(block, options.containsKey(true) ? taken : skipped, state);
            }
            options.forEach((isTaken, possible) ->
                    (isTaken == nestsTaken ? nested : state).assume(narrowing.reference(), possible));
        }
        ir.when(nestsTaken ? test : ir.not(test), () -> run(jump(block, nestsTaken ? taken : skipped, nested)));
        return ir.isReachable() ? jump(block, nestsTaken ? skipped : taken, state) : null;
    }

    /** A switch that a reference decides. It has only the arms that an option leads to. */
    private @Nullable Next armsByOption(BasicBlock block, State state, Narrowing narrowing, List<SwitchCase> cases) {
        List<Integer> keys = cases.stream().map(SwitchCase::caseValue).toList();
        var arms = new ArrayDeque<>(narrowing
                .groupedBy(key -> block.successors.get(keys.indexOf((int) key.bits()) + 1))
                .entrySet());
        while (arms.size() > 1) {
            var arm = arms.pop();
            State nested = state.copy();
            nested.assume(narrowing.reference(), arm.getValue());
            Value test = arm.getValue().stream()
                    .map(option -> Choices.is(ir, narrowing.reference(), option))
                    .reduce((first, second) -> ir.binary(BinaryOp.OR, first, second))
                    .orElseThrow();
            ir.when(test, () -> run(jump(block, arm.getKey(), nested)));
        }
        state.assume(narrowing.reference(), arms.getFirst().getValue());
        return jump(block, arms.getFirst().getKey(), state);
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
            requireNonNull(loops.get(target)).accept(state);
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

package dev.sugarcube.compiler.frontend.classfile;

import static java.util.Objects.requireNonNull;

import java.lang.classfile.Instruction;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.ThrowInstruction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Splits a method's bytecode into basic blocks. */
final class FlowGraph {
    private final Bytecode code;
    private final NavigableMap<Integer, BasicBlock> blocks = new TreeMap<>();

    private FlowGraph(Bytecode code) {
        this.code = code;
    }

    /** The blocks that are reachable without an exception, in reverse postorder, with their live locals. */
    static List<BasicBlock> of(Bytecode code) {
        FlowGraph graph = new FlowGraph(code);
        graph.split();
        graph.blocks.values().forEach(graph::link);
        graph.blocks.values().forEach(FlowGraph::untieGuard);
        List<BasicBlock> ordered = reversePostorder(graph.blockAt(0));
        for (BasicBlock block : ordered.reversed()) {
            block.successors.forEach(successor -> successor.predecessors.add(block));
            block.onlyThrows = block.last() instanceof ThrowInstruction
                    || (!block.successors.isEmpty() && block.successors.stream().allMatch(next -> next.onlyThrows));
        }
        findLiveLocals(ordered);
        return ordered;
    }

    private void split() {
        BitSet starts = new BitSet();
        starts.set(0);
        for (int i = 0; i < code.size(); i++) {
            List<Integer> targets = code.targetsOf(code.get(i));
            targets.forEach(starts::set);
            if (!targets.isEmpty() || !Bytecode.fallsThrough(code.get(i))) {
                starts.set(i + 1);
            }
        }
        BitSet handled = new BitSet();
        code.handlers().stream()
                .filter(this::isInSource)
                .forEach(handler -> handled.set(handler.start(), handler.end()));
        BitSet unrolled = code.unrolled();
        for (int i = 0; i < code.size(); i++) {
            if (starts.get(i)) {
                blocks.put(i, new BasicBlock(i));
            }
            BasicBlock block = blocks.lastEntry().getValue();
            block.handled.set(block.instructions.size(), handled.get(i));
            block.asksToUnroll |= unrolled.get(i);
            block.instructions.add(code.get(i));
        }
    }

    /** A record pattern brings handlers of its own, which only turn one failure into another. */
    private boolean isInSource(Bytecode.Handler handler) {
        return IntStream.range(handler.target(), Math.min(handler.target() + 2, code.size()))
                .noneMatch(i -> code.get(i) instanceof NewObjectInstruction allocation
                        && allocation.className().name().equalsString("java/lang/MatchException"));
    }

    private BasicBlock blockAt(int start) {
        return requireNonNull(blocks.get(start));
    }

    private void link(BasicBlock block) {
        code.targetsOf(block.last()).forEach(target -> block.successors.add(blockAt(target)));
        if (Bytecode.fallsThrough(block.last())) {
            block.successors.add(blockAt(block.start + block.instructions.size()));
        }
    }

    /**
     * When a guard fails, a pattern switch jumps back to its start with the number of the next case to try. That is no
     * real loop, so the jump gets a copy of the start that leads to the later cases only.
     */
    private static void untieGuard(BasicBlock block) {
        int size = block.instructions.size();
        if (size < 3
                || block.successors.size() != 1
                || !(block.instructions.get(size - 3) instanceof ConstantInstruction constant
                        && constant.constantValue() instanceof Integer next
                        && block.instructions.get(size - 2) instanceof StoreInstruction store
                        && block.last() instanceof BranchInstruction)) {
            return;
        }
        BasicBlock head = block.successors.getFirst();
        if (head.instructions.size() != 4
                || !(head.instructions.get(1) instanceof LoadInstruction load && load.slot() == store.slot())
                || !isPatternSwitch(head.instructions.get(2))
                || head.successors.size() < 2) {
            return;
        }
        BasicBlock copy = new BasicBlock(head.start);
        copy.instructions.addAll(head.instructions);
        copy.handled.or(head.handled);
        copy.successors.addAll(head.successors);
        List<SwitchCase> cases = Bytecode.casesOf(head.last());
        for (int i = 0; i < cases.size() && cases.get(i).caseValue() < next; i++) {
            copy.successors.set(i + 1, head.successors.getFirst());
        }
        block.successors.set(0, copy);
    }

    private static List<BasicBlock> reversePostorder(BasicBlock entry) {
        List<BasicBlock> postorder = new ArrayList<>();
        Map<BasicBlock, Iterator<BasicBlock>> started = new HashMap<>(Map.of(entry, entry.successors.iterator()));
        Deque<BasicBlock> path = new ArrayDeque<>(List.of(entry));
        while (!path.isEmpty()) {
            Iterator<BasicBlock> successors = requireNonNull(started.get(path.getFirst()));
            if (!successors.hasNext()) {
                postorder.add(path.pop());
                continue;
            }
            BasicBlock next = successors.next();
            if (started.putIfAbsent(next, next.successors.iterator()) == null) {
                path.push(next);
            }
        }
        List<BasicBlock> ordered = List.copyOf(postorder.reversed());
        for (int i = 0; i < ordered.size(); i++) {
            ordered.get(i).order = i;
        }
        return ordered;
    }

    private static void findLiveLocals(List<BasicBlock> ordered) {
        boolean changed = true;
        while (changed) {
            changed = false;
            for (BasicBlock block : ordered.reversed()) {
                BitSet live = new BitSet();
                block.successors.forEach(successor -> live.or(successor.liveLocals));
                for (Instruction instruction : block.instructions.reversed()) {
                    if (instruction instanceof StoreInstruction store) {
                        live.clear(store.slot());
                    } else if (instruction instanceof LoadInstruction load) {
                        live.set(load.slot());
                    } else if (instruction instanceof IncrementInstruction increment) {
                        live.set(increment.slot());
                    }
                }
                changed |= !live.equals(block.liveLocals);
                block.liveLocals.or(live);
            }
        }
    }

    private static boolean isPatternSwitch(Instruction instruction) {
        return instruction instanceof InvokeDynamicInstruction site
                && site.bootstrapMethod().owner().displayName().equals("SwitchBootstraps");
    }
}

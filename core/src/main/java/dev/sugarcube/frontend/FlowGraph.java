package dev.sugarcube.frontend;

import static java.util.Objects.requireNonNull;

import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Splits a method's bytecode into basic blocks. */
final class FlowGraph {
    private final List<BasicBlock> blocks = new ArrayList<>();
    private final Map<java.lang.classfile.Label, BasicBlock> labelled = new HashMap<>();

    private FlowGraph() {}

    /** The blocks that are reachable without an exception, in reverse postorder, with their live locals. */
    static List<BasicBlock> of(CodeModel code) {
        FlowGraph graph = new FlowGraph();
        graph.split(code);
        for (int i = 0; i < graph.blocks.size(); i++) {
            graph.link(i);
        }
        List<BasicBlock> ordered = reversePostorder(graph.blocks.getFirst());
        for (BasicBlock block : ordered.reversed()) {
            block.successors.forEach(successor -> successor.predecessors.add(block));
            block.onlyThrows = block.last() instanceof ThrowInstruction
                    || (!block.successors.isEmpty() && block.successors.stream().allMatch(next -> next.onlyThrows));
        }
        findLiveLocals(ordered);
        return ordered;
    }

    private void split(CodeModel code) {
        Set<java.lang.classfile.Label> targets = new HashSet<>();
        for (CodeElement element : code) {
            if (element instanceof Instruction instruction) {
                targets.addAll(targetsOf(instruction));
            }
        }
        List<ExceptionCatch> written = handlersInSource(code);
        BasicBlock block = newBlock();
        int line = -1;
        int handlers = 0;
        for (CodeElement element : code) {
            if (element instanceof LineNumber number) {
                line = number.line();
            } else if (element instanceof LabelTarget target) {
                for (var handler : written) {
                    handlers += (handler.tryStart().equals(target.label()) ? 1 : 0)
                            - (handler.tryEnd().equals(target.label()) ? 1 : 0);
                }
                if (targets.contains(target.label())) {
                    block = block.instructions.isEmpty() ? block : newBlock();
                    labelled.put(target.label(), block);
                }
            } else if (element instanceof Instruction instruction) {
                block.handled.set(block.instructions.size(), handlers > 0);
                block.instructions.add(instruction);
                block.lines.add(line);
                if (!targetsOf(instruction).isEmpty() || !fallsThrough(instruction)) {
                    block = newBlock();
                }
            }
        }
        blocks.removeIf(candidate -> candidate.instructions.isEmpty());
    }

    /** Leaves out the handlers that a record pattern brings, which only turn one failure into another. */
    private static List<ExceptionCatch> handlersInSource(CodeModel code) {
        List<ExceptionCatch> handlers = new ArrayList<>(code.exceptionHandlers());
        handlers.removeIf(handler -> code.elementStream()
                .dropWhile(element -> !(element instanceof LabelTarget target
                        && target.label().equals(handler.handler())))
                .filter(Instruction.class::isInstance)
                .limit(2)
                .anyMatch(element -> element instanceof NewObjectInstruction allocation
                        && allocation.className().name().equalsString("java/lang/MatchException")));
        return handlers;
    }

    private BasicBlock newBlock() {
        blocks.add(new BasicBlock());
        return blocks.getLast();
    }

    private void link(int index) {
        BasicBlock block = blocks.get(index);
        targetsOf(block.last()).forEach(label -> block.successors.add(requireNonNull(labelled.get(label))));
        if (fallsThrough(block.last())) {
            block.successors.add(blocks.get(index + 1));
        }
    }

    /** The cases of a switch instruction, in ascending order. */
    static List<SwitchCase> casesOf(Instruction instruction) {
        return instruction instanceof TableSwitchInstruction table
                ? table.cases()
                : ((LookupSwitchInstruction) instruction).cases();
    }

    private static List<java.lang.classfile.Label> targetsOf(Instruction instruction) {
        List<java.lang.classfile.Label> targets = new ArrayList<>();
        if (instruction instanceof BranchInstruction branch) {
            return List.of(branch.target());
        } else if (instruction instanceof TableSwitchInstruction table) {
            targets.add(table.defaultTarget());
        } else if (instruction instanceof LookupSwitchInstruction lookup) {
            targets.add(lookup.defaultTarget());
        } else {
            return List.of();
        }
        casesOf(instruction).forEach(arm -> targets.add(arm.target()));
        return targets;
    }

    private static boolean fallsThrough(Instruction instruction) {
        return switch (instruction.opcode().kind()) {
            case RETURN, THROW_EXCEPTION, TABLE_SWITCH, LOOKUP_SWITCH, DISCONTINUED_RET -> false;
            default -> instruction.opcode() != Opcode.GOTO && instruction.opcode() != Opcode.GOTO_W;
        };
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
}

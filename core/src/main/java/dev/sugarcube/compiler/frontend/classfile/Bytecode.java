package dev.sugarcube.compiler.frontend.classfile;

import dev.sugarcube.Comptime;
import dev.sugarcube.Unroll;
import java.lang.classfile.Attributes;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeAnnotation;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.ConstantDynamicEntry;
import java.lang.classfile.constantpool.DynamicConstantPoolEntry;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A method's instructions, with a coverage tool's probes removed. They are numbered from zero, and
 * labels, lines and annotations are given by those numbers.
 */
public final class Bytecode {
    private static final ClassDesc COMPTIME = ClassDesc.of(Comptime.class.getName());
    private static final ClassDesc UNROLL = ClassDesc.of(Unroll.class.getName());

    /** The instructions from {@code start} up to {@code end} go to {@code target} if they throw the type, or with none anything. */
    record Handler(int start, int end, int target, @Nullable ClassDesc type) {}

    /** A slot holds an annotated variable from {@code start} up to {@code end}. */
    private record Mark(ClassDesc annotation, int slot, int start, int end) {}

    private final List<Instruction> instructions = new ArrayList<>();
    private final List<Integer> lines = new ArrayList<>();
    private final Map<java.lang.classfile.Label, Integer> labels = new HashMap<>();
    private final List<Handler> handlers = new ArrayList<>();
    private final List<Mark> marks = new ArrayList<>();

    /** Where JaCoCo keeps its array of probes, or -1. */
    private int probes = -1;

    private final boolean hasUnknownHandlers;

    Bytecode(JavaMethod method, MethodModel model) {
        CodeModel code = model.code().orElseThrow();
        int line = -1;
        for (CodeElement element : code) {
            if (element instanceof LineNumber number) {
                line = number.line();
            } else if (element instanceof LabelTarget target) {
                labels.put(target.label(), instructions.size());
            } else if (element instanceof Instruction instruction) {
                instructions.add(instruction);
                lines.add(line);
                dropProbe();
            }
        }
        for (ExceptionCatch handler : code.exceptionHandlers()) {
            handlers.add(new Handler(
                    indexOf(handler.tryStart()),
                    indexOf(handler.tryEnd()),
                    indexOf(handler.handler()),
                    handler.catchType().map(ClassEntry::asSymbol).orElse(null)));
        }
        if (!method.isFromFile()) {
            inferHandlers();
        }
        hasUnknownHandlers =
                !method.isFromFile() && handlers.stream().anyMatch(handler -> !wrapsInMatchException(handler));
        handlers.removeIf(handler ->
                !method.isFromFile() || (wrapsInMatchException(handler) && coversGetters(handler, method.owner())));
        code.findAttribute(Attributes.runtimeVisibleTypeAnnotations())
                .ifPresent(attribute -> attribute.annotations().forEach(this::markVariable));
        model.findAttribute(Attributes.runtimeVisibleParameterAnnotations())
                .ifPresent(attribute -> markParameters(method, attribute.parameterAnnotations()));
    }

    /** A record pattern brings a handler of its own, round the call of each accessor. */
    private boolean wrapsInMatchException(Handler handler) {
        return IntStream.range(handler.target(), Math.min(handler.target() + 2, size()))
                .anyMatch(i -> get(i) instanceof NewObjectInstruction allocation
                        && allocation.className().name().equalsString("java/lang/MatchException"));
    }

    /** Whether a handler covers only calls of methods that just return a field, and so cannot throw. */
    private boolean coversGetters(Handler handler, Class<?> owner) {
        return IntStream.range(handler.start(), handler.end())
                .allMatch(i -> get(i) instanceof InvokeInstruction call
                        && Linker.resolve(
                                        Linker.load(call.owner().asSymbol(), owner),
                                        call.name().stringValue(),
                                        call.type().stringValue())
                                .isGetter());
    }

    /** Whether the method has a {@code try} whose range and types are unknown. */
    public boolean hasUnknownHandlers() {
        return hasUnknownHandlers;
    }

    /** JVMTI gives no exception table, so unreachable code is taken for a handler whose range is unknown. */
    private void inferHandlers() {
        BitSet reached = new BitSet();
        for (int start = 0; start < size(); start = reached.nextClearBit(start)) {
            if (start > 0) {
                handlers.add(new Handler(0, size(), start, null));
            }
            for (Deque<Integer> unvisited = new ArrayDeque<>(List.of(start)); !unvisited.isEmpty(); ) {
                int index = unvisited.pop();
                if (!reached.get(index)) {
                    reached.set(index);
                    unvisited.addAll(successorsOf(index));
                }
            }
        }
    }

    /** JaCoCo starts a method by storing an array in a new local, and marks each edge by {@code probes[id] = true}. */
    private void dropProbe() {
        int size = instructions.size();
        int length = 0;
        if (probes < 0
                && size <= 3
                && instructions.getLast() instanceof StoreInstruction store
                && fetchesProbes(get(0))) {
            probes = store.slot();
            length = size;
        } else if (size >= 4
                && instructions.getLast().opcode() == Opcode.BASTORE
                && get(size - 4) instanceof LoadInstruction load
                && load.slot() == probes) {
            length = 4;
        }
        instructions.subList(size - length, size).clear();
        lines.subList(size - length, size).clear();
    }

    private static boolean fetchesProbes(Instruction instruction) {
        return (instruction instanceof InvokeInstruction call && call.name().equalsString("$jacocoInit"))
                || (instruction instanceof ConstantInstruction.LoadConstantInstruction load
                        && load.constantEntry() instanceof ConstantDynamicEntry constant
                        && constant.name().equalsString("$jacocoData"));
    }

    private void markVariable(TypeAnnotation annotation) {
        if (annotation.targetInfo() instanceof TypeAnnotation.LocalVarTarget variable) {
            for (var range : variable.table()) {
                marks.add(new Mark(
                        annotation.annotation().classSymbol(),
                        range.index(),
                        indexOf(range.startLabel()),
                        indexOf(range.endLabel())));
            }
        }
    }

    private void markParameters(JavaMethod method, List<List<java.lang.classfile.Annotation>> declared) {
        // The list leaves out what a compiler adds to a constructor: an enum's name and ordinal, or the outer object.
        int added = method.type().parameterCount() - declared.size();
        if (added > 0 && !method.owner().isEnum() && !method.owner().isMemberClass()) {
            return;
        }
        int first = added + (method.is(Modifier.STATIC) ? 0 : 1);
        for (int i = 0; i < declared.size(); i++) {
            for (var annotation : declared.get(i)) {
                marks.add(new Mark(annotation.classSymbol(), method.slotOf(first + i), 0, size()));
            }
        }
    }

    boolean hadProbes() {
        return probes >= 0;
    }

    public int size() {
        return instructions.size();
    }

    public Instruction get(int index) {
        return instructions.get(index);
    }

    /** The source line of an instruction, or -1. */
    public int line(int index) {
        return lines.get(index);
    }

    int indexOf(java.lang.classfile.Label label) {
        return labels.getOrDefault(label, instructions.size());
    }

    List<Handler> handlers() {
        return handlers;
    }

    /** Where an instruction may jump: for a switch the default, then each case. */
    List<Integer> targetsOf(Instruction instruction) {
        if (instruction instanceof BranchInstruction branch) {
            return List.of(indexOf(branch.target()));
        }
        List<Integer> targets = new ArrayList<>(0);
        if (instruction instanceof TableSwitchInstruction table) {
            targets.add(indexOf(table.defaultTarget()));
        } else if (instruction instanceof LookupSwitchInstruction lookup) {
            targets.add(indexOf(lookup.defaultTarget()));
        } else {
            return targets;
        }
        casesOf(instruction).forEach(arm -> targets.add(indexOf(arm.target())));
        return targets;
    }

    /** Where an instruction may jump, and then the next one if it can get there. */
    List<Integer> successorsOf(int index) {
        List<Integer> successors = new ArrayList<>(targetsOf(get(index)));
        if (fallsThrough(get(index))) {
            successors.add(index + 1);
        }
        return successors;
    }

    static boolean fallsThrough(Instruction instruction) {
        return switch (instruction.opcode().kind()) {
            case RETURN, THROW_EXCEPTION, TABLE_SWITCH, LOOKUP_SWITCH, DISCONTINUED_RET -> false;
            default -> instruction.opcode() != Opcode.GOTO && instruction.opcode() != Opcode.GOTO_W;
        };
    }

    /** What a bootstrap method links for an instruction, if anything. */
    static @Nullable DynamicConstantPoolEntry dynamicEntryOf(Instruction instruction) {
        if (instruction instanceof InvokeDynamicInstruction site) {
            return site.invokedynamic();
        }
        return instruction instanceof ConstantInstruction.LoadConstantInstruction load
                        && load.constantEntry() instanceof ConstantDynamicEntry constant
                ? constant
                : null;
    }

    /** The cases of a switch instruction, in ascending order. */
    public static List<SwitchCase> casesOf(Instruction instruction) {
        return instruction instanceof TableSwitchInstruction table
                ? table.cases()
                : ((LookupSwitchInstruction) instruction).cases();
    }

    /** The slot that an instruction assigns, or -1. */
    public static int assignedSlot(Instruction instruction) {
        return instruction instanceof StoreInstruction store
                ? store.slot()
                : instruction instanceof IncrementInstruction increment ? increment.slot() : -1;
    }

    /** Whether the variable in a slot is {@link Comptime} when the instruction is reached. */
    public boolean isComptime(int slot, int index) {
        for (Mark mark : marks) {
            if (mark.slot() == slot
                    && mark.start() <= index
                    && index < mark.end()
                    && mark.annotation().equals(COMPTIME)) {
                return true;
            }
        }
        return false;
    }

    /** The instructions whose innermost loops are to be unrolled: those that step a variable marked {@link Unroll}. */
    BitSet unrolled() {
        BitSet steps = new BitSet();
        for (Mark mark : marks) {
            if (mark.annotation().equals(UNROLL)) {
                int[] assignments = IntStream.range(mark.start(), mark.end())
                        .filter(index -> assignedSlot(get(index)) == mark.slot())
                        .toArray();
                Arrays.stream(assignments).forEach(steps::set);
                if (assignments.length == 0 && isElement(mark)) {
                    steps.set(mark.start() - 1);
                }
            }
        }
        return steps;
    }

    /** The variable of a for-each loop gets an element just before its scope. Any other without a step has no second pass. */
    private boolean isElement(Mark variable) {
        return variable.start() >= 2
                && switch (get(variable.start() - 2).opcode().kind()) {
                    case ARRAY_LOAD, INVOKE, TYPE_CHECK, CONVERT -> true;
                    default -> false;
                };
    }
}

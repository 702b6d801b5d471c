package dev.sugarcube.compiler.emit.jvm;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.MTD_void;
import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.emit.jvm.blocks.BlockPlan;
import dev.sugarcube.compiler.emit.jvm.blocks.BlockPlan.Length;
import dev.sugarcube.compiler.emit.jvm.blocks.Scratch;
import dev.sugarcube.compiler.emit.jvm.blocks.Step;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.CopyIn;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.CopyOut;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Escape;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.LaneLoop;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Place;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Reinterpret;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.When;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Prints a {@link BlockPlan}: a method that runs the blocks, and one for each sweep. They share uniforms in fields. */
final class BlockEmitter {
    private static final ClassDesc SYSTEM = ClassDesc.of(System.class.getName());
    private static final ClassDesc SUPPORT = ClassDesc.of(BlockSupport.class.getName());
    private static final MethodTypeDesc COPY = MethodTypeDesc.of(CD_void, CD_Object, CD_int, CD_Object, CD_int, CD_int);

    private final BlockPlan plan;
    private final Scratch scratch;
    private final String name;
    private final boolean hasVectorApi;

    /** A type stands for its scratch array. */
    private final Map<Object, String> fields = new LinkedHashMap<>();

    private final List<LaneLoop> sweeps = new ArrayList<>();

    BlockEmitter(BlockPlan plan, String name, boolean hasVectorApi) {
        this.plan = plan;
        this.scratch = plan.scratch();
        this.name = name;
        this.hasVectorApi = hasVectorApi;
        List.of(
                        plan.inputs().keySet(),
                        plan.memories(),
                        plan.uniforms(),
                        scratch.lengths().keySet())
                .forEach(group -> group.forEach(storage -> fields.put(storage, name + "_" + fields.size())));
    }

    /**
     * Runs as many blocks as there are.
     *
     * @param push pushes a memory, or the source of an input
     * @param keep takes an output's source, and the code that pushes its new value
     */
    void call(CodeBuilder code, Consumer<Object> push, BiConsumer<Object, Runnable> keep) {
        // A short loop pays only for this test.
        Slots locals = new Slots(code, Map.of());
        JvmExpressions expressions = new JvmExpressions(code, locals);
        for (Temp temp : plan.towardsSize()) {
            locals.store(temp, () -> {
                if (temp.definition() == null) {
                    push.accept(requireNonNull(plan.inputs().get(temp)));
                } else {
                    expressions.push(temp.definition());
                }
            });
        }
        Label skip = code.newLabel();
        expressions.push(plan.size());
        code.loadConstant(BlockPlan.MIN_LANES).if_icmplt(skip);
        Slots shared = new Slots(code, fields);
        plan.memories().forEach(memory -> shared.store(memory, () -> push.accept(memory)));
        plan.inputs().forEach((input, source) -> {
            if (!(source instanceof Length)) {
                shared.store(input, () -> push.accept(source));
            }
        });
        code.aload(0).invokevirtual(Slots.CLASS, name, MTD_void);
        plan.outputs()
                .forEach(output -> keep.accept(requireNonNull(plan.inputs().get(output)), () -> shared.load(output)));
        code.labelBinding(skip);
    }

    Stream<Variable> variables() {
        return plan.inputs().values().stream()
                .filter(Variable.class::isInstance)
                .map(Variable.class::cast);
    }

    void addTo(ClassBuilder type) {
        fields.forEach((storage, field) -> type.withField(field, Slots.typeOf(storage), ClassFile.ACC_PRIVATE));
        collect(plan.steps());
        type.withMethodBody(name, MTD_void, ClassFile.ACC_PRIVATE, code -> new Method(code).blocks());
        for (LaneLoop sweep : sweeps) {
            type.withMethodBody(
                    nameOf(sweep),
                    MTD_void,
                    ClassFile.ACC_PRIVATE,
                    code -> new SweepEmitter(code, plan, sweep, new Slots(code, fields)).emit(hasVectorApi));
        }
    }

    private void collect(List<Step> steps) {
        for (Step step : steps) {
            if (step instanceof LaneLoop sweep && !sweeps.contains(sweep)) {
                sweeps.add(sweep);
            } else if (step instanceof When when) {
                collect(when.steps());
            }
        }
    }

    private String nameOf(LaneLoop sweep) {
        return name + "_sweep" + sweeps.indexOf(sweep);
    }

    private final class Method {
        private final CodeBuilder code;
        private final Slots slots;
        private final JvmExpressions expressions;
        private final Label done;

        Method(CodeBuilder code) {
            this.code = code;
            this.slots = new Slots(code, fields);
            this.expressions = new JvmExpressions(code, slots);
            this.done = code.newLabel();
        }

        void blocks() {
            plan.inputs().forEach((input, source) -> {
                if (source instanceof Length(Memory memory)) {
                    slots.store(input, () -> {
                        slots.load(memory);
                        code.arraylength();
                    });
                    slots.load(input);
                    code.ifeq(done);
                }
            });
            scratch.lengths().forEach(this::allocate);
            Label next = code.newBoundLabel();
            plan.uniforms()
                    .forEach(temp -> slots.store(temp, () -> expressions.push(requireNonNull(temp.definition()))));
            expressions.push(plan.size());
            code.loadConstant(BlockPlan.MIN_LANES).if_icmplt(done);
            steps(plan.steps(), new HashMap<>());
            Temp counter = plan.outputs().getFirst();
            slots.store(counter, () -> {
                slots.load(counter);
                expressions.push(plan.size());
                code.iadd();
            });
            code.goto_(next).labelBinding(done).return_();
        }

        /** Scratch that the heap has no room for stays null, and then no block runs. */
        private void allocate(Type type, int length) {
            Label present = code.newLabel();
            slots.load(type);
            code.ifnonnull(present);
            slots.store(
                    type,
                    () -> code.ldc(Slots.describe(type))
                            .loadConstant(length)
                            .loadConstant(type == Type.I32 && scratch.holds(plan.lane()) ? BlockPlan.MAX_LANES : 0)
                            .invokestatic(
                                    SUPPORT,
                                    "scratch",
                                    MethodTypeDesc.ofDescriptor("(Ljava/lang/Class;II)Ljava/lang/Object;"))
                            .checkcast(Slots.typeOf(type)));
            slots.load(type);
            code.ifnull(done).labelBinding(present);
        }

        /** Takes, by mask, the locals that hold how many lanes are set. */
        private void steps(List<Step> steps, Map<Value, Integer> counts) {
            for (Step step : steps) {
                switch (step) {
                    case LaneLoop sweep -> code.aload(0).invokevirtual(Slots.CLASS, nameOf(sweep), MTD_void);
                    case CopyIn(var temp, var place) -> {
                        push(place);
                        pushScratch(temp);
                        copy();
                    }
                    case CopyOut(var value, var place) -> {
                        pushScratch(value);
                        push(place);
                        copy();
                    }
                    case Reinterpret(var temp, var operand) -> {
                        pushScratch(operand);
                        pushScratch(temp);
                        expressions.push(plan.size());
                        code.invokestatic(
                                SUPPORT,
                                "reinterpret",
                                MethodTypeDesc.of(
                                        CD_void,
                                        Slots.typeOf(operand.type()),
                                        CD_int,
                                        Slots.typeOf(temp.type()),
                                        CD_int,
                                        CD_int));
                    }
                    case When when -> when(when, counts);
                    case Escape _ -> code.goto_(done);
                }
            }
        }

        private void when(When when, Map<Value, Integer> counts) {
            Label skip = code.newLabel();
            code.iload(counts.computeIfAbsent(when.mask(), this::count));
            if (when.count() == Step.Count.SOME) {
                code.ifeq(skip);
            } else {
                expressions.push(plan.size());
                code.branch(when.count() == Step.Count.ALL ? Opcode.IF_ICMPNE : Opcode.IF_ICMPEQ, skip);
            }
            steps(when.steps(), new HashMap<>(counts));
            code.labelBinding(skip);
        }

        private int count(Value mask) {
            if (scratch.holds(mask)) {
                pushScratch(mask);
                expressions.push(plan.size());
                code.invokestatic(SUPPORT, "count", MethodTypeDesc.ofDescriptor("([III)I"));
            } else {
                expressions.push(mask);
                expressions.push(plan.size());
                code.iand();
            }
            int local = code.allocateLocal(TypeKind.INT);
            code.istore(local);
            return local;
        }

        private void push(Place place) {
            slots.load(place.memory());
            expressions.push(place.index());
        }

        private void pushScratch(Value value) {
            slots.load(value.type());
            code.loadConstant(scratch.offsetOf(value));
        }

        private void copy() {
            expressions.push(plan.size());
            code.invokestatic(SYSTEM, "arraycopy", COPY);
        }
    }
}

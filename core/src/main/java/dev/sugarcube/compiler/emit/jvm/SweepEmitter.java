package dev.sugarcube.compiler.emit.jvm;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.emit.jvm.blocks.BlockPlan;
import dev.sugarcube.compiler.emit.jvm.blocks.Scratch;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.LaneLoop;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Patch;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Place;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Sweep;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Write;
import dev.sugarcube.compiler.emit.jvm.jdk.VectorApi;
import dev.sugarcube.compiler.emit.jvm.jdk.VectorCalls;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Prints a sweep's method: a plain loop that HotSpot may vectorise, or one that calls the Vector API. */
final class SweepEmitter {
    private final CodeBuilder code;
    private final BlockPlan plan;
    private final Scratch scratch;
    private final LaneLoop loop;
    private final Slots fields;
    private final Slots locals;
    private final JvmExpressions scalars;
    private final Set<Value> reads;
    private final int lane;

    SweepEmitter(CodeBuilder code, BlockPlan plan, LaneLoop loop, Slots fields) {
        this.code = code;
        this.plan = plan;
        this.scratch = plan.scratch();
        this.loop = loop;
        this.fields = fields;
        this.locals = new Slots(code, Map.of());
        this.scalars = new JvmExpressions(code, locals);
        this.reads = scratch.readsOf(loop);
        this.lane = code.allocateLocal(TypeKind.INT);
    }

    void emit(boolean hasVectorApi) {
        Set<Temp> carried = loop instanceof Sweep sweep ? sweep.carried().keySet() : Set.of();
        List<Object> fixed = new ArrayList<>(plan.memories());
        fixed.addAll(scratch.lengths().keySet());
        fixed.addAll(carried);
        Stream.concat(reads.stream(), Stream.of(plan.size()))
                .filter(read -> read instanceof Temp && !scratch.holds(read))
                .forEach(fixed::add);
        fixed.forEach(storage -> locals.store(storage, () -> fields.load(storage)));

        Label done = code.newLabel();
        code.iconst_0().istore(lane);
        Label next = code.newBoundLabel();
        code.iload(lane);
        scalars.push(plan.size());
        code.if_icmpge(done);
        int lanes = switch (loop) {
            case Sweep sweep -> hasVectorApi && sweep.isVector() ? vector(sweep) : scalar(sweep);
            case Patch patch -> patch(patch);
        };
        code.iinc(lane, lanes).goto_(next).labelBinding(done);
        carried.forEach(temp -> fields.store(temp, () -> locals.load(temp)));
        code.return_();
    }

    private int patch(Patch patch) {
        Label skip = code.newLabel();
        pushScratch(patch.mask());
        code.iaload().ifeq(skip);
        computeLane();
        save(patch.value(), patch.temps().getLast());
        code.labelBinding(skip);
        return 1;
    }

    private void save(Value place, Temp temp) {
        pushScratch(place);
        locals.load(temp);
        code.arrayStore(Slots.kind(temp.type()));
    }

    private void computeLane() {
        reads.stream()
                .filter(scratch::holds)
                .forEach(read -> locals.store(read, () -> {
                    pushScratch(read);
                    code.arrayLoad(Slots.kind(read.type()));
                }));
        for (Temp temp : loop.temps()) {
            locals.store(temp, () -> {
                Place place = plan.places().get(temp);
                if (place != null) {
                    push(place);
                    code.arrayLoad(kindOf(place));
                } else {
                    scalars.push(requireNonNull(temp.definition()));
                }
            });
        }
    }

    private int scalar(Sweep sweep) {
        computeLane();
        saved().forEach(temp -> save(temp, temp));
        for (Write write : sweep.writes()) {
            Label skip = code.newLabel();
            if (!write.mask().equals(Constant.of(-1))) {
                scalars.push(write.mask());
                code.ifeq(skip);
            }
            push(write.place());
            scalars.push(write.value());
            code.arrayStore(kindOf(write.place())).labelBinding(skip);
        }
        // One carried value may be another's next, so all are read before any is replaced.
        Slots next = new Slots(code, Map.of());
        sweep.carried().forEach((carried, value) -> next.store(carried, () -> scalars.push(value)));
        sweep.carried().keySet().forEach(carried -> locals.store(carried, () -> next.load(carried)));
        return 1;
    }

    private int vector(Sweep sweep) {
        int widest = Stream.concat(reads.stream(), sweep.temps().stream())
                .mapToInt(value -> value.type().bits())
                .reduce(Type.I32.bits(), Math::max);
        VectorCalls calls = new VectorCalls(code, VectorApi.BITS / widest);
        VectorExpressions vectors = new VectorExpressions(calls, scalars);
        reads.stream()
                .filter(scratch::holds)
                .forEach(read -> vectors.define(read, () -> calls.load(read.type(), () -> pushScratch(read))));
        for (Temp temp : sweep.temps()) {
            vectors.define(temp, () -> {
                Place place = plan.places().get(temp);
                if (place != null) {
                    calls.load(temp.type(), () -> push(place));
                } else {
                    vectors.push(requireNonNull(temp.definition()));
                }
            });
        }
        for (Temp temp : saved()) {
            vectors.push(temp);
            pushScratch(temp);
            calls.store(temp.type());
        }
        for (Write write : sweep.writes()) {
            vectors.push(write.value());
            push(write.place());
            calls.store(write.value().type());
        }
        return calls.lanes();
    }

    private List<Temp> saved() {
        return loop.temps().stream().filter(scratch::holds).toList();
    }

    private static TypeKind kindOf(Place place) {
        return TypeKind.from(Slots.describe(place.memory().element()));
    }

    /** Pushes an array and the lane's index in it. */
    private void push(Place place) {
        locals.load(place.memory());
        scalars.push(place.index());
        if (place.stride() != null) {
            scalars.push(place.stride());
            code.iload(lane).imul().iadd();
        }
    }

    private void pushScratch(Value value) {
        locals.load(value.type());
        code.iload(lane).loadConstant(scratch.offsetOf(value)).iadd();
    }
}

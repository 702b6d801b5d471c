package dev.sugarcube.compiler.emit.jvm.blocks;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.emit.jvm.blocks.Lanes.Level;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.CopyIn;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.CopyOut;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Escape;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Patch;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Reinterpret;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Sweep;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.When;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Where the values lie that one step leaves for another: in one array for each type, at constant offsets. So HotSpot
 * can tell that a sweep's stores miss its loads, and all of them are aligned once one is.
 */
public final class Scratch {
    /**
     * With an array's header, this fills whole cache lines, so arrays that are made in turn are aligned alike. It also keeps
     * a copy's stores from looking like its next loads, which a processor compares by their last twelve bits.
     */
    private static final int PADDING = 252;

    private final Lanes lanes;
    private final Set<Value> uniforms = new LinkedHashSet<>();
    private final Map<Value, Integer> slots = new HashMap<>();
    private final Map<Type, Integer> lengths = new EnumMap<>(Type.class);
    private final Map<Type, BitSet> taken = new EnumMap<>(Type.class);

    Scratch(Lanes lanes, List<Step> nested) {
        this.lanes = lanes;
        List<Step> steps = new ArrayList<>();
        flatten(nested, steps);
        Map<Value, Integer> lastReads = new HashMap<>();
        for (int i = 0; i < steps.size(); i++) {
            for (Value read : readsOf(steps.get(i))) {
                if (lanes.isUniform(read)) {
                    uniforms.add(read);
                } else if (lanes.levelOf(read) == Level.VARYING) {
                    lastReads.put(lanes.behindGates(read), i);
                }
            }
        }
        if (lastReads.remove(lanes.lane) != null) {
            allocate(lanes.lane);
        }
        for (int i = 0; i < steps.size(); i++) {
            // A lane reads all that it needs before it saves anything, so a result can replace an operand.
            for (Value read : readsOf(steps.get(i))) {
                Value held = lanes.behindGates(read);
                if (lastReads.getOrDefault(held, -1) == i) {
                    requireNonNull(taken.get(held.type())).clear(requireNonNull(slots.get(held)));
                }
            }
            resultsOf(steps.get(i)).stream().filter(lastReads::containsKey).forEach(this::allocate);
        }
    }

    private static void flatten(List<Step> nested, List<Step> steps) {
        for (Step step : nested) {
            steps.add(step);
            if (step instanceof When when) {
                flatten(when.steps(), steps);
            }
        }
    }

    private void allocate(Temp temp) {
        BitSet used = taken.computeIfAbsent(temp.type(), _ -> new BitSet());
        int slot = slots.computeIfAbsent(temp, _ -> used.nextClearBit(0));
        used.set(slot);
        lengths.merge(temp.type(), (slot + 1) * BlockPlan.MAX_LANES + PADDING, Math::max);
    }

    /** The values that a step takes from outside itself. */
    public Set<Value> readsOf(Step step) {
        Set<Value> reads = new LinkedHashSet<>();
        switch (step) {
            case Sweep sweep -> {
                sweep.temps().forEach(temp -> reads.addAll(lanes.operandsOf(temp)));
                sweep.writes().forEach(write -> reads.addAll(Scheduler.operandsOf(write)));
                reads.addAll(sweep.carried().values());
                sweep.temps().forEach(reads::remove);
            }
            case Patch patch -> reads.addAll(lanes.operandsOf(patch));
            case CopyIn copy -> reads.add(copy.place().index());
            case CopyOut copy -> reads.addAll(List.of(copy.value(), copy.place().index()));
            case Reinterpret copy -> reads.add(copy.operand());
            case When when -> reads.add(when.mask());
            case Escape _ -> {}
        }
        return reads;
    }

    private static List<Temp> resultsOf(Step step) {
        return switch (step) {
            case Sweep sweep -> sweep.temps();
            case CopyIn copy -> List.of(copy.temp());
            case Reinterpret copy -> List.of(copy.temp());
            case Patch _, CopyOut _, When _, Escape _ -> List.of();
        };
    }

    Set<Value> uniforms() {
        return uniforms;
    }

    public boolean holds(Value value) {
        return slots.containsKey(lanes.behindGates(value));
    }

    /** The first lane's index in the array of the value's type. */
    public int offsetOf(Value value) {
        return requireNonNull(slots.get(lanes.behindGates(value))) * BlockPlan.MAX_LANES;
    }

    /** The length of each type's array. */
    public Map<Type, Integer> lengths() {
        return lengths;
    }
}

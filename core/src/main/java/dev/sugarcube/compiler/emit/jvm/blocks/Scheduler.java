package dev.sugarcube.compiler.emit.jvm.blocks;

import static dev.sugarcube.compiler.emit.jvm.blocks.Masks.ALL;
import static dev.sugarcube.compiler.emit.jvm.blocks.Masks.NONE;
import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.emit.jvm.blocks.Lanes.Gate;
import dev.sugarcube.compiler.emit.jvm.blocks.Lanes.Level;
import dev.sugarcube.compiler.emit.jvm.blocks.Lanes.Unit;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.CopyIn;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.CopyOut;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Count;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Escape;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Patch;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Place;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Reinterpret;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Sweep;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.When;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Write;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Puts a block's values into as few sweeps as it can, and its writes after them. */
final class Scheduler {
    /** HotSpot inlines some hundred methods for each operation of the Vector API, and takes long over many. */
    private static final int MAX_VECTOR_API_NODES = 72;

    /** What HotSpot 25 was measured to count for an access to scratch, which has an offset of its own. */
    private static final int NODES_PER_ACCESS = 6;

    private final Lanes lanes;
    private final Masks masks;
    private final Graph graph;
    private final Set<Temp> done = new HashSet<>();

    private Scheduler(Lanes lanes, Masks masks, List<Value> roots) {
        this.lanes = lanes;
        this.masks = masks;
        this.graph = new Graph(roots, lanes::operandsOf);
    }

    /**
     * Returns a block's steps.
     *
     * @param guard a uniform mask that is set if the block must not start
     */
    static List<Step> steps(
            Lanes lanes, Masks masks, Value guard, Value escape, List<Write> writes, Map<Temp, Value> carried) {
        List<Value> roots = new ArrayList<>(List.of(escape));
        writes.forEach(write -> roots.addAll(operandsOf(write)));
        roots.addAll(carried.values());
        Scheduler scheduler = new Scheduler(lanes, masks, roots);
        List<Step> steps = new ArrayList<>(when(guard, Count.SOME, List.of(new Escape())));
        Set<Temp> varying = new LinkedHashSet<>(scheduler.at(Level.VARYING));
        varying.remove(lanes.lane);
        scheduler.done.add(lanes.lane);
        // Converted as it is stored, a half needs no scratch of ints.
        writes.stream()
                .map(Write::value)
                .filter(value -> Costs.convertsHalves(value) && !value.type().isFloat())
                .filter(value -> scheduler.graph.usesOf((Temp) value) == 1)
                .forEach(varying::remove);
        steps.addAll(scheduler.compute(varying));
        steps.addAll(when(escape, Count.SOME, List.of(new Escape())));
        scheduler.write(writes, carried, steps);
        return steps;
    }

    static List<Value> operandsOf(Write write) {
        List<Value> operands = new ArrayList<>(write.place().operands());
        operands.addAll(List.of(write.value(), write.mask()));
        return operands;
    }

    private List<Temp> at(Level level) {
        return graph.order().stream()
                .filter(temp -> lanes.levelOf(temp) == level)
                .toList();
    }

    private static List<Step> when(Value mask, Count count, List<Step> steps) {
        if (mask instanceof Constant || steps.isEmpty()) {
            return mask.equals(count == Count.NOT_ALL ? NONE : ALL) ? steps : List.of();
        }
        return List.of(new When(mask, count, steps));
    }

    /** Empties the set, which is in an order that computes operands first. */
    private List<Step> compute(Set<Temp> pending) {
        Map<Temp, Set<Temp>> gated = new HashMap<>();
        for (Temp temp : List.copyOf(pending).reversed()) {
            Gate gate = lanes.gates.get(temp);
            if (gate != null && pending.contains(temp)) {
                Set<Temp> own = new LinkedHashSet<>(pending);
                own.retainAll(graph.onlyFor(gate.value()));
                pending.removeAll(own);
                gated.put(temp, own);
            }
        }
        List<Step> steps = new ArrayList<>();
        while (!pending.isEmpty()) {
            for (Temp temp : List.copyOf(pending)) {
                Set<Temp> own = gated.getOrDefault(temp, Set.of());
                if (lanes.unitOf(temp) == Unit.STEP
                        && isReady(temp, own)
                        && own.stream().allMatch(inner -> isReady(inner, own))) {
                    steps.addAll(stepsOf(temp, own));
                    pending.remove(temp);
                    done.add(temp);
                }
            }
            sweep(pending, Unit.SCALAR, steps);
            sweep(pending, Unit.VECTOR, steps);
        }
        return steps;
    }

    private boolean isReady(Temp temp, Set<Temp> alongside) {
        return lanes.operandsOf(temp).stream()
                .allMatch(operand -> lanes.isUniform(operand) || done.contains(operand) || alongside.contains(operand));
    }

    private List<Step> stepsOf(Temp temp, Set<Temp> own) {
        Gate gate = lanes.gates.get(temp);
        if (gate != null) {
            List<Step> steps = compute(own);
            // Scratch must be set aside for the value even if no lane ever wants it.
            return steps.isEmpty() ? steps : List.of(new When(gate.mask(), gate.count(), steps));
        }
        Patch patch = lanes.patches.get(temp);
        if (patch != null) {
            return when(patch.mask(), Count.SOME, List.of(patch));
        }
        Place place = lanes.places.get(temp);
        if (place != null) {
            Value canCopy = hasUnitStride(place);
            List<Step> steps = new ArrayList<>(when(canCopy, Count.ALL, List.of(new CopyIn(temp, place))));
            steps.addAll(when(canCopy, Count.NOT_ALL, List.of(new Sweep(List.of(temp), List.of(), Map.of(), false))));
            return steps;
        }
        return List.of(new Reinterpret(temp, lanes.operandsOf(temp).getFirst()));
    }

    private Value hasUnitStride(Place place) {
        return masks.of(Relation.EQUAL, requireNonNull(place.stride()), Constant.of(1));
    }

    private void sweep(Set<Temp> pending, Unit unit, List<Step> steps) {
        Set<Temp> temps = new LinkedHashSet<>();
        for (Temp temp : pending) {
            if (lanes.unitOf(temp) == unit && isReady(temp, temps)) {
                temps.add(temp);
                if (temps.size() > 1
                        && nodesOf(temps) > (lanes.hasVectorApi ? MAX_VECTOR_API_NODES : Costs.MAX_HOTSPOT_NODES)) {
                    temps.remove(temp);
                    temps = cheapestPrefix(List.copyOf(temps));
                    break;
                }
            }
        }
        if (!temps.isEmpty()) {
            steps.add(new Sweep(List.copyOf(temps), List.of(), Map.of(), unit == Unit.VECTOR));
            pending.removeAll(temps);
            done.addAll(temps);
        }
    }

    /** Of the places to cut a full sweep, the one that takes the fewest accesses for its work. */
    private Set<Temp> cheapestPrefix(List<Temp> temps) {
        return IntStream.rangeClosed(Math.ceilDiv(2 * temps.size(), 3), temps.size())
                .<Set<Temp>>mapToObj(length -> new LinkedHashSet<>(temps.subList(0, length)))
                .min(Comparator.comparingDouble(prefix -> (double) nodesOf(prefix) / prefix.size()))
                .orElseThrow();
    }

    private int nodesOf(Set<Temp> temps) {
        Map<Value, Integer> uses = new HashMap<>();
        temps.forEach(temp -> lanes.operandsOf(temp).forEach(operand -> uses.merge(operand, 1, Integer::sum)));
        long reads = uses.keySet().stream()
                .filter(operand -> !lanes.isUniform(operand) && !temps.contains(operand))
                .count();
        long saves = temps.stream()
                .filter(temp -> uses.getOrDefault(temp, 0) < graph.usesOf(temp))
                .count();
        return temps.size() + NODES_PER_ACCESS * (int) (reads + saves);
    }

    private void write(List<Write> writes, Map<Temp, Value> carried, List<Step> steps) {
        List<Write> inOrder = new ArrayList<>();
        for (Write write : writes) {
            boolean isAlone = writes.stream()
                            .filter(other ->
                                    other.place().memory().equals(write.place().memory()))
                            .count()
                    == 1;
            if (isAlone && operandsOf(write).stream().noneMatch(operand -> lanes.levelOf(operand) == Level.SERIAL)) {
                write(write, steps);
            } else {
                inOrder.add(write);
            }
        }
        if (!inOrder.isEmpty() || !carried.isEmpty()) {
            List<Temp> temps = new ArrayList<>(at(Level.SERIAL));
            temps.removeIf(temp -> temp.definition() == null);
            inOrder.forEach(write -> temps.addAll(0, leftFor(write)));
            steps.add(new Sweep(temps, inOrder, carried, false));
        }
    }

    private List<Temp> leftFor(Write write) {
        return write.value() instanceof Temp temp && lanes.levelOf(temp) == Level.VARYING && !done.contains(temp)
                ? List.of(temp)
                : List.of();
    }

    private void write(Write write, List<Step> steps) {
        Place place = write.place();
        List<Step> each = List.of(new Sweep(leftFor(write), List.of(write), Map.of(), false));
        List<Step> all =
                List.of(new Sweep(leftFor(write), List.of(new Write(place, write.value(), ALL)), Map.of(), false));
        if (Lanes.isWhole(place)
                && !lanes.isUniform(write.value())
                && leftFor(write).isEmpty()) {
            if (lanes.hasVectorApi
                    && Lanes.isContiguous(place)
                    && write.mask().equals(ALL)
                    && !steps.isEmpty()
                    && steps.getLast() instanceof Sweep last
                    && last.isVector()) {
                List<Write> joined = new ArrayList<>(last.writes());
                joined.add(write);
                steps.set(steps.size() - 1, new Sweep(last.temps(), joined, Map.of(), true));
                return;
            }
            List<Step> strided = when(hasUnitStride(place), Count.NOT_ALL, all);
            all = new ArrayList<>(when(hasUnitStride(place), Count.ALL, List.of(new CopyOut(write.value(), place))));
            all.addAll(strided);
        }
        steps.addAll(when(write.mask(), Count.ALL, all));
        steps.addAll(when(write.mask(), Count.NOT_ALL, when(write.mask(), Count.SOME, each)));
    }
}

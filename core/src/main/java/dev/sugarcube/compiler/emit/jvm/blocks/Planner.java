package dev.sugarcube.compiler.emit.jvm.blocks;

import static dev.sugarcube.compiler.emit.jvm.blocks.Masks.NONE;
import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.emit.jvm.blocks.BlockPlan.Length;
import dev.sugarcube.compiler.emit.jvm.blocks.FlatLoop.MaskedStore;
import dev.sugarcube.compiler.emit.jvm.blocks.Lanes.Gate;
import dev.sugarcube.compiler.emit.jvm.blocks.Lanes.Level;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Count;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Patch;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Place;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Write;
import dev.sugarcube.compiler.emit.jvm.blocks.Strides.Line;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.lower.arithmetic.Brackets;
import dev.sugarcube.compiler.lower.arithmetic.Brackets.Guess;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes the plan of a flat loop, if its blocks do exactly what its iterations do in turn. It does not count on a
 * kernel's items being independent.
 */
final class Planner {
    private final Kernel kernel;
    private final FlatLoop flat;
    private final Builder ir;
    private final Masks masks;
    private final Lanes lanes;
    private final Brackets brackets;

    /** By the value that an iteration starts with, the one that it gives to the next. */
    private final Map<Temp, Value> carried = new LinkedHashMap<>();

    Planner(Kernel kernel, FlatLoop flat, boolean hasVectorApi) {
        this.kernel = kernel;
        this.flat = flat;
        this.ir = flat.ir;
        this.masks = flat.masks;
        this.lanes = new Lanes(hasVectorApi);
        this.brackets = new Brackets(ir, value -> lanes.levelOf(value) == Level.VARYING);
    }

    @Nullable
    BlockPlan items() {
        Temp counter = (Temp) flat.input(BlockPlan.COLUMN, Type.I32);
        findCarried(counter, _ -> false);
        return carried.isEmpty() ? plan(counter, flat.input(BlockPlan.END, Type.I32), true) : null;
    }

    @Nullable
    BlockPlan loop() {
        for (Value escape : flat.escapes) {
            if (Masks.comparison(escape) instanceof Compare(var relation, Temp counter, var end)
                    && (relation == Relation.GREATER_OR_EQUAL || relation == Relation.GREATER)
                    && counts(counter)) {
                findCarried(
                        counter,
                        variable -> reads(kernel.body(), variable)
                                > flat.gets.getOrDefault(variable, List.of()).size());
                boolean isFixed = lanes.isUniform(end)
                        && new Graph(List.of(end), Graph::operandsOf)
                                .order().stream().noneMatch(temp -> temp.definition() instanceof Load);
                return isFixed ? plan(counter, relation == Relation.GREATER ? ir.plus(end, 1) : end, false) : null;
            }
        }
        return null;
    }

    private boolean counts(Temp counter) {
        return flat.assigned.entrySet().stream()
                .anyMatch(last -> counter.equals(flat.inputs.get(last.getKey()))
                        && new Binary(BinaryOp.ADD, counter, Constant.of(1))
                                .equals(last.getValue().definition()));
    }

    private static long reads(List<Stmt> region, Variable variable) {
        Get get = new Get(variable);
        return Regions.all(region, Let.class).stream()
                .filter(let -> let.expr().equals(get))
                .count();
    }

    /** Takes the variables that may be read outside the flat code. */
    private void findCarried(Temp counter, Predicate<Variable> isReadElsewhere) {
        lanes.declare(counter, Level.VARYING);
        List<Value> read = new ArrayList<>();
        flat.gets.values().forEach(read::addAll);
        Graph live = new Graph(read, Graph::operandsOf);
        flat.assigned.forEach((variable, last) -> {
            flat.input(variable, variable.type());
            Temp before = requireNonNull(flat.inputs.get(variable));
            if (!before.equals(counter)
                    && !before.equals(last)
                    && (live.usesOf(before) > 0 || isReadElsewhere.test(variable))) {
                carried.put(before, variable.type() == Type.BOOL ? masks.and(last, Constant.of(1)) : last);
                lanes.declare(before, Level.SERIAL);
            }
        });
    }

    private List<Value> roots(Value escape) {
        List<Value> roots = new ArrayList<>(List.of(escape));
        flat.stores.forEach(store -> roots.addAll(List.of(store.index(), store.value(), store.mask())));
        roots.addAll(carried.values());
        return roots;
    }

    private @Nullable BlockPlan plan(Temp counter, Value end, boolean isOfItems) {
        Temp first = new Temp(Type.I32);
        Value left = ir.binary(BinaryOp.SUBTRACT, ir.convert(Type.I64, end), ir.convert(Type.I64, first));
        left = ir.binary(BinaryOp.MAX, ir.binary(BinaryOp.MIN, left, BlockPlan.MAX_LANES), 0);
        Value size = ir.binary(BinaryOp.AND, ir.convert(Type.I32, left), -BlockPlan.LANE_MULTIPLE);
        Strides strides = new Strides(flat, lanes, counter, first, size);
        if (!keepsOrder(strides)) {
            return null;
        }
        List<Value> guards = new ArrayList<>();
        List<Value> escapes = new ArrayList<>();
        for (Value escape : flat.escapes) {
            Value guard = strides.maySet(escape);
            (guard == null ? escapes : guards).add(guard == null ? escape : guard);
        }
        Value escape = escapes.stream().reduce(NONE, masks::or);
        Graph graph = new Graph(roots(escape), Graph::operandsOf);
        Costs costs = new Costs(flat, lanes, strides, brackets, graph);
        if (!costs.gains() || (escapes.isEmpty() && costs.suitsHotSpot(isOfItems))) {
            return null;
        }

        Lowering lowering = new Lowering(strides, costs, guards);
        lowering.lowered.put(counter, ir.binary(BinaryOp.ADD, lanes.lane, first));
        List<Write> writes = flat.stores.stream().map(lowering::write).toList();
        Map<Temp, Value> next = new LinkedHashMap<>();
        carried.forEach((before, last) -> next.put(before, lowering.lower(last)));
        Value loweredEscape = lowering.lower(escape);
        Value guard = lowering.lower(List.copyOf(guards).stream().reduce(NONE, masks::or));
        List<Step> steps = Scheduler.steps(lanes, masks, guard, loweredEscape, writes, next);
        Scratch scratch = new Scratch(lanes, steps);

        List<Value> uniformRoots = new ArrayList<>(List.of(size));
        uniformRoots.addAll(scratch.uniforms());
        Graph uniforms = new Graph(uniformRoots, Graph::operandsOf);
        Map<Temp, Object> inputs = new LinkedHashMap<>();
        flat.inputs.forEach((source, input) -> {
            if (input.equals(counter)) {
                inputs.put(first, source);
            } else if (uniforms.usesOf(input) > 0 || next.containsKey(input) || source instanceof Length) {
                inputs.put(input, source);
            }
        });
        List<Temp> outputs = new ArrayList<>(List.of(first));
        outputs.addAll(next.keySet());
        return new BlockPlan(
                inputs,
                outputs,
                List.copyOf(lowering.memories),
                size,
                uniforms.order().stream()
                        .filter(temp -> temp.definition() != null)
                        .toList(),
                lanes.lane,
                lanes.places,
                steps,
                scratch);
    }

    /** Whether no lane reads what another writes, and only stores wait for the lanes before. */
    private boolean keepsOrder(Strides strides) {
        for (MaskedStore store : flat.stores) {
            if (store.memory() instanceof Buffer && kernel.buffersOverlap()) {
                return false;
            }
            for (Load load : flat.loads.keySet()) {
                if (load.memory().equals(store.memory())
                        && (!load.index().equals(store.index())
                                || strides.of(load.index()) == null
                                || lanes.isUniform(load.index()))) {
                    return false;
                }
            }
        }
        return flat.escapes.stream().noneMatch(escape -> lanes.levelOf(escape) == Level.SERIAL)
                && flat.loads.values().stream().noneMatch(load -> lanes.levelOf(load) == Level.SERIAL);
    }

    /** Rewrites values into what steps can compute, and adds the guards that keep their accesses within the arrays. */
    private final class Lowering {
        final Map<Value, Value> lowered = new HashMap<>();
        final Set<Memory> memories = new LinkedHashSet<>();

        private final Strides strides;
        private final Costs costs;
        private final List<Value> guards;
        private final BitSelects bits = new BitSelects(ir);

        Lowering(Strides strides, Costs costs, List<Value> guards) {
            this.strides = strides;
            this.costs = costs;
            this.guards = guards;
        }

        Write write(MaskedStore store) {
            Place place = place(store.memory(), store.index());
            if (place.stride() != null && flat.loads.containsKey(new Load(store.memory(), store.index()))) {
                guards.add(masks.of(Relation.EQUAL, place.stride(), NONE));
            }
            return new Write(place, lower(store.value()), lower(store.mask()));
        }

        private Place place(Memory memory, Value index) {
            Value length = lengthOf(memory);
            Line line = strides.of(index);
            if (line == null || lanes.isUniform(index)) {
                return new Place(memory, lower(index), null);
            }
            guards.add(strides.mayLeave(line, length));
            return new Place(memory, lower(line.first()), lower(line.stride()));
        }

        private Value lengthOf(Memory memory) {
            memories.add(memory);
            return flat.input(new Length(memory), Type.I32);
        }

        Value lower(Value value) {
            Value known = lowered.get(value);
            if (known == null) {
                known = switch (value.definition()) {
                    case null -> value;
                    case Load load -> load(load);
                    case Expr _ when brackets.settles(value) -> patched(value);
                    case Select select when lanes.levelOf(value) == Level.VARYING -> select(select);
                    default -> ir.emit(requireNonNull(value.definition()).map(this::lower));
                };
                lowered.put(value, known);
                lowered.putIfAbsent(known, known);
            }
            return known;
        }

        private Value patched(Value exact) {
            Guess guess = brackets.guess(exact);
            Map<Value, Temp> copies = new LinkedHashMap<>();
            copy(exact, copies);
            List<Temp> temps = copies.values().stream()
                    .filter(temp -> temp.type() != Type.BOOL)
                    .toList();
            Temp patched = new Temp(exact.type());
            lanes.patches.put(patched, new Patch(lower(guess.doubt()), temps, lower(guess.value())));
            return patched;
        }

        /** Copies an operation for a patch, after the copies of its operands. */
        private Temp copy(Value exact, Map<Value, Temp> copies) {
            Temp copy = copies.get(exact);
            if (copy == null) {
                copy = new Temp(requireNonNull(exact.definition())
                        .map(operand -> isRedone(operand) ? copy(operand, copies) : lower(operand)));
                copies.put(exact, copy);
            }
            return copy;
        }

        /** A patch also redoes plain arithmetic, or every lane would have to save its results. */
        private boolean isRedone(Value value) {
            return value.type() == Type.BOOL
                    || brackets.approximates(value)
                    || (!lanes.isUniform(value)
                            && (value.definition() instanceof Binary || value.definition() instanceof Convert));
        }

        private Value load(Load load) {
            Place place = place(load.memory(), load.index());
            if (place.stride() == null) {
                // A lane that is not on the load's path may have any index.
                Value last = ir.plus(lengthOf(load.memory()), -1);
                return ir.load(load.memory(), ir.binary(BinaryOp.MAX, ir.binary(BinaryOp.MIN, place.index(), last), 0));
            }
            Temp loaded = new Temp(load.type());
            lanes.declare(loaded, Level.VARYING);
            lanes.places.put(loaded, place);
            return loaded;
        }

        private Value select(Select select) {
            Value mask = mask(select.test());
            if (select.ifTrue().equals(Masks.ALL) && select.ifFalse().equals(NONE)) {
                return mask;
            }
            Value ifTrue = arm(select.ifTrue(), mask, Count.SOME);
            Value ifFalse = arm(select.ifFalse(), mask, Count.NOT_ALL);
            return lanes.hasVectorApi
                    ? masks.select(mask, ifTrue, ifFalse)
                    : ir.bitcast(select.type(), bits.select(mask, ifTrue, ifFalse));
        }

        private Value mask(Value test) {
            Value mask = masks.ofTest(test);
            if (!(mask.definition() instanceof Select select && select.test().equals(test))) {
                return lower(mask);
            }
            Compare compare = (Compare) requireNonNull(test.definition()).map(this::lower);
            return lanes.hasVectorApi || lanes.isUniform(test)
                    ? masks.ofTest(ir.emit(compare))
                    : bits.mask(compare.relation(), compare.left(), compare.right());
        }

        private Value arm(Value arm, Value mask, Count wanted) {
            Value value = lanes.hasVectorApi ? lower(arm) : ir.bitsOf(lower(arm));
            if (!costs.isWorthSkipping(arm) || lanes.isUniform(value)) {
                return value;
            }
            Temp gated = new Temp(value.type());
            lanes.gates.put(gated, new Gate(mask, wanted, value));
            return gated;
        }
    }
}

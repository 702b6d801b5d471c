package dev.sugarcube.compiler.lower.groups;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.analysis.Collective;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.ExchangeOp;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Exchange;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Turns an item's code into a whole group's on one thread, by loop fission at the collectives. The group's {@link
 * UniformSlice} runs once, and each phase runs in a loop over the items. The output's column is the group's index. A
 * value that lives from one phase to another lies in an array with an element for each item, unless it can be
 * recomputed from the item's position.
 */
public final class LoopOverItems extends Phases {
    private static final int MAX_RECOMPUTED_DEPTH = 6;

    private final Shape shape;
    private final boolean hasCollectives;
    private final Label groupDone = new Label();

    /** By temp, variable or private array: the array with every item's. */
    private final Map<Object, LocalArray> spills = new HashMap<>();

    /** Each phase has its own variables, so that they can be locals of whichever method it ends up in. */
    private final Map<Variable, Variable> copies = new HashMap<>();

    private final Map<Temp, Integer> depths = new HashMap<>();
    private final Map<Exchange, LocalArray> ballots = new HashMap<>();

    /** The items that run the code at hand: the group, or one subgroup. */
    private Value first = Constant.of(0);

    private Value end;
    private boolean inSubgroup;
    private int loopDepth;

    /** The item whose phase is at hand. */
    private Value item = Constant.of(0);

    private LoopOverItems(Kernel kernel) {
        super(kernel);
        this.shape = kernel.shape();
        this.hasCollectives = Collective.isIn(kernel.body());
        this.end = Constant.of(shape.groupSize());
    }

    public static Result perGroup(Kernel structured) {
        LoopOverItems pass = new LoopOverItems(structured);
        return pass.result(structured, () -> pass.group(structured.body()));
    }

    private void group(List<Stmt> body) {
        ir.block(groupDone, List.of(), ir.region(() -> {
            // HotSpot would leave these divisions in the loops.
            for (int axis = 0; axis < 3; axis++) {
                position(Coordinate.groupAlong(axis), item);
            }
            // The JVM's verifier cannot see that flags keep unassigned variables from being read.
            variablesIn(body).stream()
                    .filter(groupSlice::owns)
                    .forEach(variable -> ir.assign(variable, Constant.zero(variable.type())));
            split(body);
            ir.leave(groupDone);
        }));
    }

    @Override
    boolean isTogether(Stmt stmt) {
        boolean isControl = !stmt.regions().isEmpty() || Regions.target(stmt) != null || Collective.of(stmt) != null;
        return groupSlice.has(stmt) || (isControl && subgroupSlice.has(stmt));
    }

    @Override
    void together(Stmt stmt, List<Stmt> nextPhase) {
        if (!stmt.regions().isEmpty() && !groupSlice.has(stmt) && !inSubgroup) {
            forEachSubgroup(() -> together(stmt, nextPhase));
            return;
        }
        switch (stmt) {
            case If(var test, var then, var otherwise) ->
                ir.branch(valueIn(first, test), () -> split(then), () -> split(otherwise));
            case Loop loop -> {
                loopDepth++;
                repeat(loop, () -> split(loop.body()));
                loopDepth--;
            }
            case Barrier _ -> {}
            case Let(var result, Exchange(var op, var operands), var _)
            when op == ExchangeOp.GROUP_BROADCAST ->
                bind(List.of(result), List.of(valueIn(value(operands.getLast()), operands.getFirst())));
            case Let(var _, Exchange exchange, var _) -> {
                if (exchange.op() == ExchangeOp.BALLOT) {
                    countBallots(exchange);
                }
                nextPhase.add(stmt);
            }
            default -> stmt(stmt);
        }
    }

    private void forEachSubgroup(Runnable body) {
        Value all = end;
        inSubgroup = true;
        ir.count(Constant.of(0), Constant.of(subgroupCount()), subgroup -> {
            first = ir.binary(BinaryOp.SHIFT_LEFT, subgroup, shape.subgroupBits());
            end = ir.binary(BinaryOp.MIN, ir.plus(first, shape.subgroupSize()), all);
            body.run();
        });
        inSubgroup = false;
        first = Constant.of(0);
        end = all;
    }

    private int subgroupCount() {
        return Math.ceilDiv(shape.groupSize(), shape.subgroupSize());
    }

    private void countBallots(Exchange ballot) {
        LocalArray masks = ballots.computeIfAbsent(ballot, _ -> new LocalArray(Type.I32, subgroupCount()));
        ir.count(first, end, voter -> {
            Value subgroup = position(Coordinate.SUBGROUP_INDEX, voter);
            Value lane = ir.binary(BinaryOp.AND, voter, shape.subgroupSize() - 1);
            Value bit = ir.binary(
                    BinaryOp.SHIFT_LEFT,
                    asNumber(valueIn(voter, ballot.operands().getFirst())),
                    lane);
            Value earlier = ir.select(
                    ir.compare(Relation.EQUAL, lane, Constant.of(0)), Constant.of(0), ir.load(masks, subgroup));
            ir.store(masks, subgroup, ir.binary(BinaryOp.OR, earlier, bit));
        });
    }

    @Override
    void alone(List<Stmt> phase) {
        List<Object> shared = sharedWithOthers(phase);
        List<Temp> results = resultsOf(phase);
        // Even an array that only this phase touches may carry values to the loop's next iteration.
        for (Object storage : loopDepth > 0 ? mentionsIn(phase).keySet() : shared) {
            if (storage instanceof LocalArray array && array.isPrivate() && !groupSlice.owns(array)) {
                spills.computeIfAbsent(
                        array, _ -> new LocalArray(array.element().type(), array.length() * shape.groupSize()));
            }
        }
        List<Variable> variables = variablesIn(phase).stream()
                .filter(variable -> !groupSlice.owns(variable))
                .toList();
        Set<Variable> assigned =
                Regions.all(phase, Assign.class).stream().map(Assign::variable).collect(Collectors.toSet());
        Runnable code = () -> {
            for (Object storage : shared) {
                if (storage instanceof Temp temp && !results.contains(temp)) {
                    bind(List.of(temp), List.of(valueIn(item, temp)));
                }
            }
            for (Variable variable : variables) {
                Type type = variable.type();
                copies.put(variable, new Variable(type));
                ir.assign(
                        copyOf(variable),
                        shared.contains(variable) ? restore(variable, type, item) : Constant.zero(type));
            }
            append(phase);
            if (ir.isReachable()) {
                results.stream().filter(result -> !isRecomputed(result)).forEach(result -> save(result, value(result)));
                variables.stream()
                        .filter(assigned::contains)
                        .filter(shared::contains)
                        .forEach(variable -> save(variable, ir.get(copyOf(variable))));
            }
        };
        ir.count(first, end, next -> {
            item = next;
            if (canFail(phase)) {
                // A failure ends the whole group if there are collectives, since the others would need this item.
                catching(code, () -> ir.when(Constant.of(hasCollectives), () -> ir.leave(groupDone)));
            } else {
                code.run();
            }
        });
    }

    /** The value that an input from before the phase at hand has in an item. */
    private Value valueIn(Value owner, Value input) {
        if (!(input instanceof Temp temp) || groupSlice.owns(temp)) {
            return value(input);
        }
        if (!isRecomputed(temp)) {
            return restore(temp, temp.type(), owner);
        }
        Expr definition = requireNonNull(temp.definition());
        return definition instanceof Position(var coordinate)
                ? position(coordinate, owner)
                : ir.emit(definition.map(operand -> valueIn(owner, operand)));
    }

    private boolean isRecomputed(Temp temp) {
        return depth(temp) <= MAX_RECOMPUTED_DEPTH;
    }

    /** How many steps of integer arithmetic lead to a value from positions and what the group has in common. */
    private int depth(Value value) {
        if (!(value instanceof Temp temp) || groupSlice.owns(temp)) {
            return 0;
        }
        Integer known = depths.get(temp);
        if (known == null) {
            Expr definition = temp.definition();
            boolean isCheap = definition != null
                    && definition.isPure()
                    && !temp.type().isFloat()
                    && isHarmless(new Let(temp, definition, Site.GENERATED));
            known = definition != null && isCheap
                    ? 1
                            + definition.operands().stream()
                                    .mapToInt(this::depth)
                                    .max()
                                    .orElse(0)
                    : MAX_RECOMPUTED_DEPTH + 1;
            depths.put(temp, known);
        }
        return known;
    }

    private void save(Object storage, Value value) {
        ir.store(spillOf(storage, value.type()), item, asNumber(value));
    }

    private Value restore(Object storage, Type type, Value owner) {
        Value saved = ir.load(spillOf(storage, type), owner);
        return type == Type.BOOL ? ir.compare(Relation.NOT_EQUAL, saved, Constant.of(0)) : saved;
    }

    private LocalArray spillOf(Object storage, Type type) {
        return spills.computeIfAbsent(
                storage, _ -> new LocalArray(type == Type.BOOL ? Type.I32 : type, shape.groupSize()));
    }

    private Value asNumber(Value value) {
        return value.type() == Type.BOOL ? ir.select(value, Constant.of(1), Constant.of(0)) : value;
    }

    private Value position(Coordinate coordinate, Value owner) {
        Value group = ir.position(Coordinate.COLUMN);
        return switch (coordinate) {
            case COLUMN -> ir.binary(BinaryOp.ADD, ir.binary(BinaryOp.MULTIPLY, group, shape.groupSize()), owner);
            case ROW -> Constant.of(0);
            case INDEX_IN_GROUP -> owner;
            case SUBGROUP_INDEX -> ir.binary(BinaryOp.SHIFT_RIGHT, owner, shape.subgroupBits());
            case GROUP_INDEX -> group;
            case GROUP_X -> ir.binary(BinaryOp.REMAINDER, group, Scalar.GRID_FIRST);
            case GROUP_Y ->
                ir.binary(BinaryOp.REMAINDER, ir.binary(BinaryOp.DIVIDE, group, Scalar.GRID_FIRST), Scalar.GRID_SECOND);
            case GROUP_Z -> layerOf(group);
            case GROUP_COUNT_X -> Scalar.GRID_FIRST;
            case GROUP_COUNT_Y -> Scalar.GRID_SECOND;
            case GROUP_COUNT_Z -> layerOf(ir.binary(BinaryOp.DIVIDE, Scalar.WIDTH, shape.groupSize()));
            case HARDWARE_LANE -> throw new IllegalArgumentException("A thread has no lanes");
        };
    }

    private Value layerOf(Value group) {
        return ir.binary(BinaryOp.DIVIDE, group, ir.binary(BinaryOp.MULTIPLY, Scalar.GRID_FIRST, Scalar.GRID_SECOND));
    }

    @Override
    protected Value expr(Expr expr) {
        return switch (expr) {
            case Position(var coordinate) -> position(coordinate, item);
            case Load(LocalArray array, var index)
            when spills.containsKey(array) -> ir.load(spills.get(array), ownElement(array, index));
            case Get(var variable) -> ir.get(copyOf(variable));
            case Atomic atomic when atomic.memory() instanceof LocalArray -> ir.updateAlone(atomic);
            default -> ir.emit(expr);
        };
    }

    @Override
    protected void stmt(Stmt stmt) {
        switch (stmt) {
            case Store(LocalArray array, var index, var value, var site)
            when spills.containsKey(array) ->
                ir.add(new Store(spills.get(array), ownElement(array, value(index)), value(value), site));
            case Assign(var variable, var value) -> ir.assign(copyOf(variable), value(value));
            case Let(var result, Exchange exchange, var _) -> bind(List.of(result), List.of(receive(exchange)));
            default -> super.stmt(stmt);
        }
    }

    private Value receive(Exchange exchange) {
        if (exchange.op() == ExchangeOp.BALLOT) {
            return ir.load(requireNonNull(ballots.get(exchange)), position(Coordinate.SUBGROUP_INDEX, item));
        }
        Value firstLane = ir.binary(BinaryOp.AND, item, -shape.subgroupSize());
        return valueIn(
                ir.binary(BinaryOp.ADD, firstLane, value(exchange.operands().getLast())),
                exchange.operands().getFirst());
    }

    private Variable copyOf(Variable variable) {
        return copies.getOrDefault(variable, variable);
    }

    private Value ownElement(LocalArray array, Value index) {
        return ir.binary(BinaryOp.ADD, ir.binary(BinaryOp.MULTIPLY, item, array.length()), index);
    }
}

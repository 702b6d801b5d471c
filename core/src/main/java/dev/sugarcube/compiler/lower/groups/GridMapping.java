package dev.sugarcube.compiler.lower.groups;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.lower.arithmetic.Reciprocal;
import dev.sugarcube.compiler.lower.updates.Accumulation;
import dev.sugarcube.compiler.lower.updates.Combiner;
import dev.sugarcube.compiler.lower.updates.GroupCombiner;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Spreads a launch's items over a GPU's groups: both the code that finds an invocation's items, and the host's half,
 * which sizes the grid.
 *
 * <p>Memory runs at full speed only when each invocation moves 16 bytes or so at once. So in an element-wise kernel an
 * invocation does {@value #LANES} neighbouring items, with one wide load and one wide store for each buffer. In any
 * other short kernel it does as many {@link SpacedItems}.
 *
 * <p>In a kernel with {@link Accumulation}s a group does several rounds of items, to have more to combine.
 */
public final class GridMapping {
    private static final int GROUP_BITS = 8;
    public static final int GROUP_SIZE = 1 << GROUP_BITS;
    public static final int LANES = 4;

    /** Rows of 32 items keep a subgroup's accesses together. */
    private static final int TILE_WIDTH_BITS = 5;

    private static final int MAX_WIDENED_STATEMENTS = 600;
    private static final Set<MathFunction> SHORT_ROUTINES = EnumSet.of(MathFunction.SQRT, MathFunction.FMA);
    private static final Set<MathFunction> LONGEST_ROUTINES =
            EnumSet.of(MathFunction.SIN, MathFunction.COS, MathFunction.TAN, MathFunction.ATAN2, MathFunction.POW);

    /** A launch has rounds only as far as this many invocations remain, which is enough to fill a large GPU. */
    private static final int FEWEST_INVOCATIONS = 1 << 18;

    private static final int MAX_ROUNDS = 64;

    /** Items that loop may be slow, and unequally so. */
    private static final int MAX_LOOPING_ROUNDS = 4;

    private final Shape shape;
    private final int dimensions;
    private final int groupSize;
    private final List<Effect> wide;
    private final List<Accumulation> accumulations;
    private final int maxRounds;
    private final GroupCombiner.Means means;
    private final boolean isSpaced;

    private GridMapping(Kernel kernel, List<Effect> wide, List<Accumulation> accumulations, GroupCombiner.Means means) {
        this.means = means;
        this.shape = kernel.shape();
        this.accumulations = accumulations;
        this.maxRounds = accumulations.isEmpty()
                ? 1
                : Regions.any(kernel.body(), Loop.class::isInstance) ? MAX_LOOPING_ROUNDS : MAX_ROUNDS;
        this.dimensions = shape.dimensions();
        // Only a kernel with wide accesses is sure to be simple enough for the registers of a large group.
        boolean isLarge = means.largeGroupSize() > 0
                && !accumulations.isEmpty()
                && !wide.isEmpty()
                && GroupCombiner.needsLargeTables(kernel);
        this.groupSize = shape.isGrouped() ? shape.groupSize() : isLarge ? means.largeGroupSize() : GROUP_SIZE;
        this.wide = wide;
        this.isSpaced = wide.isEmpty() && SpacedItems.suit(kernel);
    }

    /** Chooses the mapping of a kernel that has the given effects, given the elements that the target has wide accesses for. */
    public static GridMapping of(
            Kernel kernel, List<Effect> all, Predicate<Element> hasWideAccess, GroupCombiner.Means means) {
        List<Accumulation> accumulations = Accumulation.allIn(kernel);
        List<Buffer> accumulated =
                accumulations.stream().map(Accumulation::buffer).toList();
        List<Effect> effects = all.stream()
                .filter(effect -> !accumulated.contains(effect.buffer()))
                .toList();
        // A wide store cannot leave out the element of an item that has failed.
        boolean mayFail = !accumulated.isEmpty() && effects.stream().noneMatch(Effect::writes);
        boolean widens = kernel.shape().equals(Shape.LINE)
                && !kernel.buffersOverlap()
                && accumulated.containsAll(kernel.atomicMemories())
                && Regions.size(kernel.body()) <= MAX_WIDENED_STATEMENTS
                && !Regions.any(kernel.body(), stmt -> stmt instanceof Loop || (stmt instanceof Fail && !mayFail))
                && mayCopyRoutines(kernel)
                && effects.stream()
                        .allMatch(effect -> !effect.writes()
                                || (effect.alwaysWritten()
                                        && hasWideAccess.test(effect.buffer().element())));
        return new GridMapping(
                kernel,
                widens
                        ? effects.stream()
                                .filter(effect -> effect.stride() != null
                                        && hasWideAccess.test(effect.buffer().element()))
                                .toList()
                        : List.of(),
                accumulations,
                means);
    }

    /** A driver takes seconds over a copy for each lane of several long routines, or of one of the longest. */
    private static boolean mayCopyRoutines(Kernel kernel) {
        List<Stmt.Let> calls = Regions.all(kernel.body(), Stmt.Let.class).stream()
                .filter(GridMapping::callsLongRoutine)
                .toList();
        return calls.size() <= 1
                && calls.stream().noneMatch(let -> LONGEST_ROUTINES.contains(((Expr.Call) let.expr()).function()));
    }

    static boolean callsLongRoutine(Stmt stmt) {
        return stmt instanceof Stmt.Let(var result, Expr.Call call, var _)
                && result.type() == Type.F64
                && !SHORT_ROUTINES.contains(call.function());
    }

    public int groupSize() {
        return groupSize;
    }

    public List<Accumulation> accumulations() {
        return accumulations;
    }

    /** The buffers that get wide accesses. */
    public List<Effect> wide() {
        return wide;
    }

    /**
     * Fills in the grid's scalars and returns the number of groups.
     *
     * @param wideItems how many leading items may use wide accesses: none unless every wide buffer is aligned, and no
     *     more than the shortest one's length
     */
    public long groups(long[] scalars, long wideItems) {
        long width = scalars[Scalar.WIDTH.index()];
        long height = scalars[Scalar.HEIGHT.index()];
        if (shape.isGrouped()) {
            return width / groupSize;
        }
        if (dimensions == 1) {
            scalars[Scalar.GRID_FIRST.index()] = Math.min(width, wideItems) / itemsPerGroup() * itemsPerGroup();
            return groupsFor(Math.ceilDiv(width, itemsPerGroup()));
        }
        long invocationsDown = Math.ceilDiv(height, lanes());
        int tileBits = Math.min(bitsFor(width), Math.max(TILE_WIDTH_BITS, GROUP_BITS - bitsFor(invocationsDown)));
        long tilesAcross = Math.ceilDiv(width, 1L << tileBits);
        scalars[Scalar.GRID_FIRST.index()] = tileBits;
        scalars[Scalar.GRID_SECOND.index()] = tilesAcross;
        return groupsFor(tilesAcross * Math.ceilDiv(invocationsDown, GROUP_SIZE >> tileBits));
    }

    /** Takes the number of rounds in the whole launch. */
    private long groupsFor(long rounds) {
        return maxRounds == 1 || rounds > Integer.MAX_VALUE
                ? rounds
                : Math.ceilDiv(rounds, Math.clamp(rounds / (FEWEST_INVOCATIONS / groupSize), 1, maxRounds));
    }

    /** How many rows of groups the grid has. A plane keeps its own where they fit, which spares the kernel a division. */
    public long rows(long[] scalars, long groups, int mostPerAxis) {
        long across = dimensions == 2 && accumulations.isEmpty() ? scalars[Scalar.GRID_SECOND.index()] : 0;
        return across > 0 && across <= mostPerAxis && groups / across <= mostPerAxis
                ? groups / across
                : Math.ceilDiv(groups, mostPerAxis);
    }

    /**
     * Folds a line of groups into rows, and returns how many each has. The kernel gets that as a scalar where it can: on
     * NVIDIA, asking for the grid's size adds a tenth to the time of a tiny kernel.
     */
    public int columns(long[] scalars, long groups, long rows) {
        int columns = (int) Math.ceilDiv(groups, rows);
        if (isPlainLine()) {
            scalars[Scalar.GRID_SECOND.index()] = columns;
        }
        return columns;
    }

    private boolean isPlainLine() {
        return dimensions == 1 && !shape.isGrouped();
    }

    private static int bitsFor(long count) {
        return Long.SIZE - Long.numberOfLeadingZeros(count - 1);
    }

    /** Rewrites an item's code into an invocation's. */
    public Kernel apply(Kernel kernel) {
        Builder ir = new Builder();
        return kernel.withBody(ir.region(() -> {
            Value layer = kernel.shape().isGrouped() ? ir.position(Coordinate.GROUP_Z) : Constant.of(0);
            Value line = next(ir, layer, ir.position(Coordinate.GROUP_COUNT_Y), Coordinate.GROUP_Y);
            Value columns = isPlainLine() ? Scalar.GRID_SECOND : ir.position(Coordinate.GROUP_COUNT_X);
            Value group = next(ir, line, columns, Coordinate.GROUP_X);
            Value local = ir.position(Coordinate.INDEX_IN_GROUP);
            if (!accumulations.isEmpty()) {
                inRounds(ir, kernel, new GroupCombiner(ir, kernel, accumulations, groupSize, means), group, local);
                return;
            }
            Code code = new Code(ir, kernel, null, Map.of());
            if (dimensions == 2) {
                tile(code, group, () -> rowOfGroup(ir, group), local);
                return;
            }
            Value first = ir.binary(BinaryOp.MULTIPLY, group, itemsPerGroup());
            if (shape.isGrouped()) {
                inGroup(code, group, first, local);
            } else {
                sideBySide(code, first, local, groupSize);
            }
        }));
    }

    /** The kernel's half of {@link #groupsFor}. */
    private void inRounds(Builder ir, Kernel kernel, GroupCombiner combiner, Value group, Value local) {
        Value last = ir.plus(dimensions == 1 ? Scalar.WIDTH : Scalar.HEIGHT, -1);
        Value bits = dimensions == 1
                ? Constant.of(Integer.numberOfTrailingZeros(itemsPerGroup()))
                : ir.binary(BinaryOp.SUBTRACT, Constant.of(GROUP_BITS), Scalar.GRID_FIRST);
        Value along = ir.plus(ir.binary(BinaryOp.SHIFT_RIGHT, last, bits), 1);
        Value all = dimensions == 1 ? along : ir.binary(BinaryOp.MULTIPLY, along, Scalar.GRID_SECOND);
        Value wanted = ir.binary(BinaryOp.DIVIDE_UNSIGNED, all, FEWEST_INVOCATIONS / groupSize);
        Value each = ir.binary(BinaryOp.MIN, ir.binary(BinaryOp.MAX, wanted, 1), maxRounds);
        Value first = ir.binary(BinaryOp.MULTIPLY, group, each);
        Value own = ir.binary(BinaryOp.MIN, each, ir.binary(BinaryOp.SUBTRACT, all, first));

        // Each team takes its own stretch of the group's items, so a smaller one stays longer in one row.
        int team = combiner.looksForRuns() ? 1 << TILE_WIDTH_BITS : groupSize;
        int step = team * itemsPerGroup() / groupSize;
        Value earlier = ir.binary(BinaryOp.MULTIPLY, ir.binary(BinaryOp.DIVIDE_UNSIGNED, local, team), own);
        Value start = ir.binary(
                BinaryOp.ADD,
                ir.binary(BinaryOp.MULTIPLY, first, itemsPerGroup()),
                ir.binary(BinaryOp.MULTIPLY, earlier, step));
        Reciprocal across = Reciprocal.of(ir, Scalar.GRID_SECOND);
        Code code = new Code(ir, kernel, combiner, reciprocals(ir, kernel));
        combiner.begin();
        ir.count(Constant.of(0), own, round -> {
            if (dimensions == 2) {
                Value number = ir.binary(BinaryOp.ADD, first, round);
                tile(code, number, () -> across.quotient(number), local);
            } else {
                Value position = ir.binary(BinaryOp.ADD, start, ir.binary(BinaryOp.MULTIPLY, round, step));
                sideBySide(code, position, ir.binary(BinaryOp.AND, local, team - 1L), team);
            }
            combiner.endRound();
        });
        combiner.end();
    }

    /** One for each division of an item's position by a captured number, as in {@code i / width}. */
    private static Map<Expr, Reciprocal> reciprocals(Builder ir, Kernel kernel) {
        Map<Expr, Reciprocal> reciprocals = new HashMap<>();
        for (Stmt.Let let : Regions.all(kernel.body(), Stmt.Let.class)) {
            if (let.expr() instanceof Expr.Binary(var op, var left, Scalar divisor)
                    && (op == BinaryOp.DIVIDE || op == BinaryOp.REMAINDER)
                    && left.definition() instanceof Position) {
                reciprocals.put(let.expr(), Reciprocal.of(ir, divisor));
            }
        }
        return reciprocals;
    }

    /** The items from the first on that a team of neighbouring invocations does at once. */
    private void sideBySide(Code code, Value first, Value member, int team) {
        Builder ir = code.ir();
        if (isSpaced) {
            new SpacedItems(ir, code.kernel().body(), ir.binary(BinaryOp.ADD, first, member), Constant.of(team), null)
                    .append();
        } else if (wide.isEmpty()) {
            item(code, ir.binary(BinaryOp.ADD, first, member));
        } else {
            ir.branch(
                    below(ir, first, Scalar.GRID_FIRST),
                    () -> together(code, ir.binary(BinaryOp.ADD, first, ir.binary(BinaryOp.MULTIPLY, member, LANES))),
                    () -> oneByOne(code, ir.binary(BinaryOp.ADD, first, member), team));
        }
    }

    /** Only a line that is folded has spare groups. Each leaves as a whole, so that no barrier waits for a part of it. */
    private void inGroup(Code code, Value group, Value first, Value local) {
        Builder ir = code.ir();
        Map<Coordinate, Value> positions = Map.of(
                Coordinate.COLUMN, ir.binary(BinaryOp.ADD, first, local),
                Coordinate.ROW, Constant.of(0),
                Coordinate.GROUP_INDEX, group,
                Coordinate.SUBGROUP_INDEX, ir.binary(BinaryOp.SHIFT_RIGHT, local, shape.subgroupBits()));
        ir.when(
                shape.counts() == Shape.Counts.LINE ? below(ir, first, Scalar.WIDTH) : Constant.TRUE,
                () -> code.append(positions, Map.of()));
    }

    private int itemsPerGroup() {
        return groupSize * lanes();
    }

    /** How many items an invocation does at once. */
    private int lanes() {
        return isSpaced || !wide.isEmpty() ? LANES : 1;
    }

    private static Value next(Builder ir, Value outer, Value count, Coordinate position) {
        return ir.binary(BinaryOp.ADD, ir.binary(BinaryOp.MULTIPLY, outer, count), ir.position(position));
    }

    private static Value rowOfGroup(Builder ir, Value group) {
        Label found = new Label();
        List<Stmt> search = ir.region(() -> {
            ir.when(
                    ir.compare(Relation.EQUAL, ir.position(Coordinate.GROUP_COUNT_X), Scalar.GRID_SECOND),
                    () -> ir.add(new Break(found, List.of(ir.position(Coordinate.GROUP_Y)))));
            ir.add(new Break(found, List.of(ir.binary(BinaryOp.DIVIDE_UNSIGNED, group, Scalar.GRID_SECOND))));
        });
        return ir.block(found, List.of(new Temp(Type.I32)), search).getFirst();
    }

    private void tile(Code code, Value group, Supplier<Value> rowOfTile, Value local) {
        Builder ir = code.ir();
        Value widthBits = Scalar.GRID_FIRST;
        Value heightBits = ir.binary(BinaryOp.SUBTRACT, Constant.of(GROUP_BITS), widthBits);
        Value tileRow = rowOfTile.get();
        Value tileColumn =
                ir.binary(BinaryOp.SUBTRACT, group, ir.binary(BinaryOp.MULTIPLY, tileRow, Scalar.GRID_SECOND));
        Value down = ir.binary(BinaryOp.SHIFT_RIGHT, local, widthBits);
        Value across = ir.binary(BinaryOp.SUBTRACT, local, ir.binary(BinaryOp.SHIFT_LEFT, down, widthBits));
        Value column = ir.binary(BinaryOp.ADD, ir.binary(BinaryOp.SHIFT_LEFT, tileColumn, widthBits), across);
        Value top = ir.binary(BinaryOp.SHIFT_LEFT, ir.binary(BinaryOp.MULTIPLY, tileRow, lanes()), heightBits);
        Value row = ir.binary(BinaryOp.ADD, top, down);
        if (isSpaced) {
            Value step = ir.binary(BinaryOp.SHIFT_LEFT, Constant.of(1), heightBits);
            ir.when(
                    below(ir, column, Scalar.WIDTH),
                    new SpacedItems(ir, code.kernel().body(), row, step, column)::append);
        } else {
            ir.when(
                    ir.binary(BinaryOp.AND, below(ir, column, Scalar.WIDTH), below(ir, row, Scalar.HEIGHT)),
                    () -> code.append(column, row, Map.of()));
        }
    }

    private void together(Code code, Value first) {
        Builder ir = code.ir();
        List<Map<Memory, Variable>> lanes = load(ir, first);
        for (int lane = 0; lane < LANES; lane++) {
            code.append(ir.plus(first, lane), Constant.of(0), lanes.get(lane));
        }
        store(ir, first, lanes);
    }

    /** Returns for each lane the variables that hold its elements. */
    private List<Map<Memory, Variable>> load(Builder ir, Value start) {
        List<Map<Memory, Variable>> lanes = Stream.<Map<Memory, Variable>>generate(HashMap::new)
                .limit(LANES)
                .toList();
        for (Effect effect : wide) {
            Type type = effect.buffer().element().type();
            List<Temp> loaded =
                    Stream.generate(() -> new Temp(type)).limit(LANES).toList();
            if (effect.reads()) {
                ir.add(new LoadWide(loaded, effect.buffer(), start));
            }
            for (int lane = 0; lane < LANES; lane++) {
                Variable element = new Variable(type);
                lanes.get(lane).put(effect.buffer(), element);
                ir.add(new Assign(element, effect.reads() ? loaded.get(lane) : Constant.zero(type)));
            }
        }
        return lanes;
    }

    private void store(Builder ir, Value start, List<Map<Memory, Variable>> lanes) {
        for (Effect effect : wide) {
            if (effect.writes()) {
                List<Value> results = lanes.stream()
                        .map(elements -> ir.emit(new Get(requireNonNull(elements.get(effect.buffer())))))
                        .toList();
                ir.add(new StoreWide(effect.buffer(), start, results));
            }
        }
    }

    /** For the last group, and for slices that are not aligned. Neighbouring invocations take neighbouring items. */
    private static void oneByOne(Code code, Value first, int team) {
        Builder ir = code.ir();
        ir.block(done -> ir.count(Constant.of(0), Constant.of(LANES), pass -> {
            Value column = ir.binary(BinaryOp.ADD, first, ir.binary(BinaryOp.MULTIPLY, pass, team));
            ir.when(ir.not(below(ir, column, Scalar.WIDTH)), () -> ir.leave(done));
            code.append(column, Constant.of(0), Map.of());
        }));
    }

    private static void item(Code code, Value column) {
        Builder ir = code.ir();
        ir.when(below(ir, column, Scalar.WIDTH), () -> code.append(column, Constant.of(0), Map.of()));
    }

    /** Unsigned, because the last group's positions can pass the largest int. */
    static Value below(Builder ir, Value position, Value limit) {
        return ir.compare(Relation.UNSIGNED_LESS, position, limit);
    }

    /** An item's code, and where its copies go. */
    private record Code(Builder ir, Kernel kernel, @Nullable Combiner combiner, Map<Expr, Reciprocal> reciprocals) {
        void append(Value column, Value row, Map<Memory, Variable> held) {
            append(Map.of(Coordinate.COLUMN, column, Coordinate.ROW, row), held);
        }

        void append(Map<Coordinate, Value> positions, Map<Memory, Variable> held) {
            new Item(this, positions, held).append(kernel.body());
        }
    }

    /** One item's code, at a position, with its own elements of the wide buffers held in variables. */
    private static final class Item extends Rewriter {
        private final Map<Coordinate, Value> positions;
        private final Map<Memory, Variable> held;

        private final Code code;

        Item(Code code, Map<Coordinate, Value> positions, Map<Memory, Variable> held) {
            super(code.ir());
            this.code = code;
            this.positions = positions;
            this.held = held;
        }

        @Override
        protected Value expr(Expr expr) {
            if (expr instanceof Position(var coordinate) && positions.containsKey(coordinate)) {
                return positions.get(coordinate);
            }
            Variable element = expr instanceof Load load ? held.get(load.memory()) : null;
            return ir.emit(element == null ? expr : new Get(element));
        }

        @Override
        protected void stmt(Stmt stmt) {
            Combiner combiner = code.combiner();
            if (stmt instanceof Store store && held.containsKey(store.memory())) {
                ir.add(new Assign(held.get(store.memory()), value(store.value())));
            } else if (combiner != null
                    && stmt instanceof Stmt.Let(var result, Expr.Binary division, var _)
                    && code.reciprocals().containsKey(division)) {
                Reciprocal reciprocal = code.reciprocals().get(division);
                Value dividend = value(division.left());
                bind(
                        List.of(result),
                        List.of(
                                division.op() == BinaryOp.DIVIDE
                                        ? reciprocal.quotient(dividend)
                                        : reciprocal.remainder(dividend)));
            } else if (combiner == null || !combiner.replaces(stmt, this::value)) {
                super.stmt(stmt);
            }
        }
    }
}

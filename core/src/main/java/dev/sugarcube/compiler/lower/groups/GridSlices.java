package dev.sugarcube.compiler.lower.groups;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.Arrays;
import java.util.List;

/**
 * Lets a dispatch stand for a slice of a larger grid: both the code that finds a group's place in that grid, and the
 * host's half, which fills in the scalars for it. Those come after all that the kernel reads.
 *
 * <p>The groups of a grid are lined up, and a slice is a range of places in that line. Where items may loop for
 * different times, the line takes the groups in a scattered order, so that one slice's time foretells the next one's.
 */
public final class GridSlices {
    /** How many scalars describe a slice. */
    public static final int SCALARS = 8;

    private static final int FIRST = 0;

    /** Zero if the dispatch is the whole grid. */
    private static final int COUNT = 1;

    private static final int RUN_MASK = 2;
    private static final int STRIDE = 3;
    private static final int LINE_MASK = 4;
    private static final int AXES = 5;

    /** Steps of this share of a circle fall most evenly round it. */
    private static final double GOLDEN_RATIO = 0.6180339887498949;

    private static final List<Coordinate> PLACE = List.of(
            Coordinate.GROUP_X,
            Coordinate.GROUP_Y,
            Coordinate.GROUP_Z,
            Coordinate.GROUP_COUNT_X,
            Coordinate.GROUP_COUNT_Y,
            Coordinate.GROUP_COUNT_Z);

    /**
     * The order in which a launch takes its groups.
     *
     * @param length of the line; if that is scattered it is a power of two, and some places have no group
     * @param run how many neighbouring groups stay together, a power of two
     * @param stride how many runs lie between one and the next, an odd number
     */
    public record Line(int x, int y, int z, long length, int run, int stride) {
        public long groups() {
            return (long) x * y * z;
        }
    }

    private final int firstScalar;
    private final boolean loops;
    private final boolean scatters;
    private final List<Scalar> loopInputs;

    /** Takes a kernel's code for one item, and for the grid. */
    public GridSlices(Kernel item, Kernel placed) {
        this.firstScalar =
                placed.scalars().stream().mapToInt(Scalar::index).reduce(Scalar.FIRST_CAPTURED - 1, Math::max) + 1;
        this.loops = Regions.any(item.body(), Loop.class::isInstance);
        // Groups that read what earlier ones have published, as a scan's do, are quick only in their own order.
        this.scatters = loops && !Regions.any(item.body(), GridSlices::readsOtherGroups);
        this.loopInputs = loops ? DeadCode.keepFailures(item).scalars() : List.of();
    }

    private static boolean readsOtherGroups(Stmt stmt) {
        return stmt instanceof Let(var _, Atomic atomic, var _)
                && atomic.op() == AtomicOp.GET
                && atomic.memory() instanceof Buffer;
    }

    /** Whether an item's time has no bound that its code shows. */
    public boolean loops() {
        return loops;
    }

    /** The scalars that may decide how long an item runs. */
    public List<Scalar> loopInputs() {
        return loopInputs;
    }

    /** Lines up a grid, in runs of about the given number of groups. */
    public Line lineUp(int x, int y, int z, long run) {
        long groups = (long) x * y * z;
        if (!scatters) {
            return new Line(x, y, z, groups, 1, 1);
        }
        long length = Long.highestOneBit(2 * groups - 1);
        int together = Integer.highestOneBit(Math.clamp(run, 1, (int) groups));
        return new Line(x, y, z, length, together, (int) (GOLDEN_RATIO * length / together) | 1);
    }

    /** The scalars of a dispatch of the whole grid. */
    public long[] whole(long[] scalars) {
        long[] all = Arrays.copyOf(scalars, firstScalar + SCALARS);
        Arrays.fill(all, firstScalar, all.length, 0);
        return all;
    }

    /** The scalars of a dispatch whose leading groups take a range of places. Its other groups do nothing. */
    public long[] slice(long[] scalars, Line line, long first, int count) {
        long[] all = whole(scalars);
        all[firstScalar + FIRST] = (int) first;
        all[firstScalar + COUNT] = count;
        all[firstScalar + RUN_MASK] = line.run() - 1L;
        all[firstScalar + STRIDE] = line.stride();
        all[firstScalar + LINE_MASK] = (int) (line.length() - 1);
        all[firstScalar + AXES] = line.x();
        all[firstScalar + AXES + 1] = line.y();
        all[firstScalar + AXES + 2] = line.z();
        return all;
    }

    /** Rewrites the code for a grid. */
    public Kernel apply(Kernel placed) {
        Builder ir = new Builder();
        return DeadCode.remove(placed.withBody(ir.region(() -> {
            Label found = new Label();
            List<Stmt> search = ir.region(() -> {
                List<Value> own = PLACE.stream().map(ir::position).toList();
                ir.when(ir.compare(Relation.EQUAL, scalar(COUNT), Constant.of(0)), () -> ir.add(new Break(found, own)));
                ir.add(new Break(found, placeInSlice(ir, own)));
            });
            List<? extends Value> place =
                    ir.block(found, PLACE.stream().map(_ -> new Temp(Type.I32)).toList(), search);
            ir.when(
                    ir.compare(Relation.UNSIGNED_LESS, place.get(2), place.get(5)),
                    () -> new Rewriter(ir) {
                        @Override
                        protected Value expr(Expr expr) {
                            return expr instanceof Position(var coordinate) && PLACE.contains(coordinate)
                                    ? place.get(PLACE.indexOf(coordinate))
                                    : ir.emit(expr);
                        }
                    }.append(placed.body()));
        })));
    }

    /** A group that has nothing to do lies past the last layer. */
    private List<Value> placeInSlice(Builder ir, List<Value> own) {
        Value row = ir.binary(BinaryOp.ADD, ir.binary(BinaryOp.MULTIPLY, own.get(2), own.get(4)), own.get(1));
        Value index = ir.binary(BinaryOp.ADD, ir.binary(BinaryOp.MULTIPLY, row, own.get(3)), own.get(0));
        Value place = ir.binary(BinaryOp.ADD, scalar(FIRST), index);
        Value group = scatters ? scatter(ir, place) : place;
        Value across = scalar(AXES);
        Value down = scalar(AXES + 1);
        Value layers = scalar(AXES + 2);
        Value rows = ir.binary(BinaryOp.DIVIDE_UNSIGNED, group, across);
        Value layer = ir.binary(BinaryOp.DIVIDE_UNSIGNED, rows, down);
        return List.of(
                ir.binary(BinaryOp.SUBTRACT, group, ir.binary(BinaryOp.MULTIPLY, rows, across)),
                ir.binary(BinaryOp.SUBTRACT, rows, ir.binary(BinaryOp.MULTIPLY, layer, down)),
                ir.select(ir.compare(Relation.UNSIGNED_LESS, index, scalar(COUNT)), layer, layers),
                across,
                down,
                layers);
    }

    /** Multiplying by an odd number permutes the numbers below any power of two. */
    private Value scatter(Builder ir, Value place) {
        Value inRun = ir.binary(BinaryOp.AND, place, scalar(RUN_MASK));
        Value runStart = ir.binary(BinaryOp.MULTIPLY, ir.binary(BinaryOp.SUBTRACT, place, inRun), scalar(STRIDE));
        return ir.binary(BinaryOp.AND, ir.binary(BinaryOp.ADD, runStart, inRun), scalar(LINE_MASK));
    }

    private Scalar scalar(int offset) {
        return new Scalar(firstScalar + offset, Type.I32);
    }
}

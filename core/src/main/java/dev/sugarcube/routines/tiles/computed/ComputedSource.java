package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.Comptime;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.Place;
import dev.sugarcube.routines.tiles.common.TileHardware;
import dev.sugarcube.routines.tiles.common.TileRules;

/** A batch of matrices whose lines are made of {@link Runs}. */
public final class ComputedSource extends MatrixBatch {
    /** An item with more of a tile than this could not hold it, and its code would be long. */
    private static final int MAX_UNROLLED_ELEMENTS = 128;

    /** A pipeline's code has up to four copies of a tile's. A long function gains little from being unrolled. */
    private static final int MAX_UNROLLED_BYTECODES = 16_000;

    public final Runs runs;

    @Comptime
    private final boolean hasWholeRuns;

    public ComputedSource(Runs runs, MatrixFormat format, int count, int lines, int width, boolean isColumnMajor) {
        super(format, lines == 0 || width == 0 ? 0 : count, lines, width, isColumnMajor);
        this.runs = runs;
        this.hasWholeRuns = width % runs.length() == 0;
    }

    /** Picks the copier that suits the device. */
    public static Copier<ComputedSource> copier(Copier.Plan<ComputedSource> plan, boolean isSequence) {
        Runs runs = plan.source().runs;
        TileRules.requireWholeRuns(plan.source().isColumnMajor ? plan.rows() : plan.columns(), runs.length());
        if (TileHardware.units().isPtx() && runs instanceof GatheredRuns gathered && gathered.isAligned()) {
            return new GatheringCopier(plan, gathered);
        }
        int ofItem = Math.ceilDiv(plan.rows() * plan.columns(), plan.item().groupSize());
        boolean unrolls = TileHardware.multiplies(MatrixFormat.HALF.code()) && ofItem <= MAX_UNROLLED_ELEMENTS;
        if (runs instanceof ElementRuns elements) {
            int size = elements.bytecodes(plan.item());
            if (size * (unrolls ? ofItem : runs.length()) > MAX_UNROLLED_BYTECODES) {
                return new RunCopier(plan, elements.rolled());
            }
        }
        return unrolls ? new DecodingCopier(plan, isSequence) : new RunCopier(plan, runs);
    }

    @Override
    public boolean isAligned() {
        return !(runs instanceof GatheredRuns gathered) || gathered.isAligned();
    }

    @Override
    public ComputedSource transposed() {
        return new ComputedSource(runs, format(), count, lines, width, !isColumnMajor);
    }

    @Override
    protected int offsetOf(int matrix) {
        return matrix;
    }

    @Override
    protected Place note(Place place, int tileRows, int tileColumns, boolean writes) {
        if (runs instanceof GatheredRuns gathered) {
            gathered.noteRead();
        }
        return place;
    }

    /** How many words a run takes in a tile. */
    int runWords() {
        return format().wordsIn(runs.length());
    }

    /**
     * The run at a place in a window that has elements, or else the nearest that exists. So the user's function needs no
     * branch round it, and the compiler can prove its checks.
     */
    Runs.Run runNear(Window window, int line, int word) {
        int last = (width - 1) & -runs.length();
        int first = clamp(window.firstElement() + format().elementsIn(word), last);
        return new Runs.Run(
                clamp(window.matrixOffset(), count - 1),
                clamp(window.firstLine() + line, lines - 1),
                first,
                hasWholeRuns ? runs.length() : width - first);
    }

    private static int clamp(int index, int last) {
        return Math.max(Math.min(index, last), 0);
    }
}

package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Copies a sequence of tiles into shared memory. Each kind of device has a subclass. */
public abstract class Copier<S extends MatrixBatch> {
    /** What is to be copied. */
    public record Plan<S extends MatrixBatch>(
            Item item, S source, int rows, int columns, int stages, int steps, IntFunction<Place> places) {
        public TileLayout layout() {
            return source.isColumnMajor
                    ? new TileLayout(source.format(), columns, rows)
                    : new TileLayout(source.format(), rows, columns);
        }
    }

    public final Item item;
    public final S source;
    public final TileLayout layout;
    public final int[] memory;
    public final int stages;
    private final Plan<S> plan;
    private int turn;

    /** The stage that the next tile is in. */
    private int stage;

    /** Whether items have stored parts of the latest tile since the last barrier. */
    private boolean needsBarrier;

    public Copier(Plan<S> plan, int stages) {
        this.plan = plan;
        this.item = plan.item();
        this.source = plan.source();
        this.stages = stages;
        this.layout = plan.layout();
        this.memory = TileHardware.sharedWords(item, stages * layout.words());
    }

    public final SharedTile next() {
        TileRules.together();
        bring();
        int start = startAhead(0);
        stage = stageAhead(1);
        turn++;
        return new SharedTile(memory, start, layout, source.isColumnMajor, this, turn);
    }

    /** Gives up the earlier tiles, and returns once the next is there. */
    public abstract void bring();

    /** Follows reads of the latest tile, and tells whether the caller must hold a barrier now. */
    public boolean finishReads() {
        return false;
    }

    /** Whether it rounds floats to tf32 on the way. */
    public boolean rounds() {
        return false;
    }

    /** Follows each barrier that the copier has demanded. */
    public void afterBarrier() {}

    /** Comes before the first copy, unless that goes to the first stage. */
    protected final void startAt(int first) {
        stage = stages == 1 ? 0 : first;
    }

    final int turn() {
        return turn;
    }

    public final void demandBarrier() {
        needsBarrier = true;
    }

    /** Whether the caller must hold a barrier now. */
    public final boolean claimBarrier() {
        boolean needed = needsBarrier;
        needsBarrier = false;
        return needed;
    }

    /** Where a tile starts that comes so many steps after the next, which are at most the stages. */
    public final int startAhead(int steps) {
        return stageAhead(steps) * layout.words();
    }

    private int stageAhead(int steps) {
        int ahead = stage + steps;
        return Integer.bitCount(stages) == 1
                ? ahead & (stages - 1)
                : TileHardware.ifBelow(ahead, stages, ahead, ahead - stages);
    }

    /** Whether the sequence has a tile so many steps after the next. */
    public final boolean hasAhead(int steps) {
        return Indices.isBelow(turn + steps, Math.max(plan.steps(), 0));
    }

    /** The window of the tile that comes so many steps after the next. */
    public final MatrixBatch.Window windowAhead(int steps) {
        Place place = hasAhead(steps)
                ? source.note(plan.places().apply(turn + steps), plan.rows(), plan.columns(), false)
                : new Place(-1, 0, 0);
        return source.windowAt(place, plan.rows(), plan.columns());
    }

    /**
     * The same, and first gives it to an action if it has elements. What that computes from a row or a column of tiles that stays
     * the same can then leave the loop.
     */
    public final MatrixBatch.Window windowAhead(int steps, Consumer<MatrixBatch.Window> ifAny) {
        if (!hasAhead(steps)) {
            return new MatrixBatch.Window(0, source.lines, 0);
        }
        Place place = source.note(plan.places().apply(turn + steps), plan.rows(), plan.columns(), false);
        MatrixBatch.Window window = source.windowAt(place, plan.rows(), plan.columns());
        if (source.has(window)) {
            ifAny.accept(source.windowInside(place, plan.rows(), plan.columns()));
        }
        return window;
    }

    /** Takes the number of a chunk among the item's own, its line as a sum with a constant, and its first word there. */
    public interface ChunkAction {
        void accept(int own, int line, int linesAhead, int word);
    }

    public final int chunksPerItem() {
        return runsPerItem(TileHardware.CHUNK_WORDS);
    }

    public final int runsPerItem(int runWords) {
        return Math.ceilDiv(layout.lines() * layout.lineWords(), runWords * item.groupSize());
    }

    /** Shares out the chunks of a tile, neighbours to neighbouring items. */
    public final void forOwnChunks(ChunkAction action) {
        forOwnRuns(TileHardware.CHUNK_WORDS, action);
    }

    /** The same for runs of whole chunks, which make up a line. */
    public final void forOwnRuns(int runWords, ChunkAction action) {
        int perLine = layout.lineWords() / runWords;
        int chunks = layout.lines() * perLine;
        int items = item.groupSize();
        for (@Unroll int own = 0; own < runsPerItem(runWords); own++) {
            // An item that stays in one column of chunks has addresses that differ by constants.
            int linesAhead = items % perLine == 0 ? own * items / perLine : 0;
            int chunk = item.localIndex() + own * items - linesAhead * perLine;
            if ((own + 1) * items <= chunks || own * items + item.localIndex() < chunks) {
                int line = Indices.divide(chunk, perLine);
                action.accept(
                        own,
                        runWords == TileHardware.CHUNK_WORDS ? layout.lineInTurn(line) : line,
                        linesAhead,
                        Indices.remainder(chunk, perLine) * runWords);
            }
        }
    }
}

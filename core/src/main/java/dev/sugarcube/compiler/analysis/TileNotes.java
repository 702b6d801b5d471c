package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Annotations by which tile operations declare what they read and write, whatever instructions a device uses. They
 * exist only for analysis. {@code TileHardware.readTile} documents their operands.
 */
public final class TileNotes {
    private static final int MATRIX = 0;
    private static final int ORIGIN = 1;
    private static final int ACROSS = 2;
    private static final int ALONG = 6;

    // Among the operands of an axis.
    private static final int TILE_LENGTH = 1;
    private static final int LENGTH = 2;
    private static final int STRIDE = 3;

    private final Kernel kernel;

    /** The statements that carry out a store, and the note at its end. */
    private final Set<Stmt> inStores = Collections.newSetFromMap(new IdentityHashMap<>());

    /** For the note at the end of a store, those at its start: one for each matrix that the kernel may choose. */
    private final IdentityHashMap<Stmt, List<TileStep>> starts = new IdentityHashMap<>();

    public TileNotes(Kernel kernel) {
        this.kernel = kernel;
        List<TileStep> open = new ArrayList<>();
        Regions.forEach(kernel.body(), stmt -> {
            if (stmt instanceof TileStep step && step.op() == TileOp.WRITE_TILE) {
                open.add(step);
            } else if (!open.isEmpty()) {
                inStores.add(stmt);
                if (is(stmt, TileOp.END_WRITE)) {
                    starts.put(stmt, List.copyOf(open));
                    open.clear();
                }
            }
        });
    }

    private static boolean is(Stmt stmt, TileOp op) {
        return stmt instanceof TileStep step && step.op() == op;
    }

    /** Whether a note says all that there is to know of a statement's access to a buffer. */
    public boolean speakFor(Stmt stmt) {
        return inStores.contains(stmt)
                || (stmt instanceof TileStep && !is(stmt, TileOp.READ_TILE) && !is(stmt, TileOp.WRITE_TILE));
    }

    /** The elements of all the tiles that a note may stand for. */
    static StridedSet elementsOf(TileStep note, Function<Value, Interval> intervals) {
        return Touches.indices(note.operands().get(ORIGIN), intervals)
                .plus(along(note, ACROSS, intervals))
                .plus(along(note, ALONG, intervals));
    }

    private static StridedSet along(TileStep note, int axis, Function<Value, Interval> intervals) {
        Function<Integer, Interval> operand =
                i -> intervals.apply(note.operands().get(axis + i));
        Interval tiles = operand.apply(0);
        long tileLength = operand.apply(TILE_LENGTH).low();
        long from = Math.max(tiles.low(), 0) * tileLength;
        long to =
                Math.min((tiles.high() + 1) * tileLength, operand.apply(LENGTH).high());
        Interval stride = operand.apply(STRIDE);
        return stride.isPoint() || from >= to
                ? StridedSet.multiples(stride.low(), from, to - 1)
                : StridedSet.range(stride.low() < 0 ? Integer.MIN_VALUE : 0, Integer.MAX_VALUE);
    }

    /** Whether the kernel writes a buffer that may share memory with one that it reads as tiles. */
    public boolean mayWriteWhatItReads() {
        Set<Memory> read = new HashSet<>();
        Regions.all(kernel.body(), TileStep.class).stream()
                .filter(step -> step.op() == TileOp.READ_TILE)
                .forEach(step -> read.addAll(step.memories()));
        return !read.isEmpty()
                && kernel.accesses().stream()
                        .anyMatch(access ->
                                access.writes() && read.stream().anyMatch(other -> mayShare(other, access.memory())));
    }

    private boolean mayShare(Memory buffer, Memory other) {
        return buffer.equals(other)
                || (kernel.buffersOverlap() && other instanceof Buffer && buffer.element() == other.element());
    }

    /**
     * The kernel without its notes. No one knows which item stores which element of a tile, so a store stands between two
     * barriers if anything else may touch its memory. Stores of one size to one matrix keep their order by themselves.
     */
    public Kernel resolved() {
        if (!kernel.hasTileSteps()) {
            return kernel;
        }
        Map<Memory, Set<List<Value>>> kinds = new HashMap<>();
        Regions.forEach(kernel.body(), stmt -> {
            Access access = speakFor(stmt) ? null : Access.of(stmt);
            if (access != null) {
                kinds.computeIfAbsent(access.memory(), _ -> new HashSet<>()).add(kindOf(stmt));
            }
        });
        return kernel.withBody(Regions.replace(kernel.body(), stmt -> {
            List<TileStep> stores = storesBoundedBy(stmt);
            if (stores == null) {
                return List.of(stmt);
            }
            return stores.stream().allMatch(store -> isAlone(store, kinds))
                    ? List.of()
                    : List.of(new Barrier(Scope.GROUP, true, ((TileStep) stmt).site()));
        }));
    }

    /** Null if the statement is no note. */
    private @Nullable List<TileStep> storesBoundedBy(Stmt stmt) {
        if (is(stmt, TileOp.WRITE_TILE)) {
            return List.of((TileStep) stmt);
        }
        return is(stmt, TileOp.READ_TILE) || is(stmt, TileOp.END_WRITE) ? starts.getOrDefault(stmt, List.of()) : null;
    }

    private boolean isAlone(TileStep store, Map<Memory, Set<List<Value>>> kinds) {
        Memory buffer = store.memories().getFirst();
        return kinds.entrySet().stream()
                .allMatch(entry ->
                        !mayShare(buffer, entry.getKey()) || entry.getValue().equals(Set.of(kindOf(store))));
    }

    /** The matrix and the size of a store; empty for any other access. */
    private static List<Value> kindOf(Stmt stmt) {
        List<Value> operands = stmt.operands();
        return is(stmt, TileOp.WRITE_TILE)
                ? List.of(operands.get(MATRIX), operands.get(ACROSS + TILE_LENGTH), operands.get(ALONG + TILE_LENGTH))
                : List.of();
    }
}

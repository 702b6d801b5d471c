package dev.sugarcube.routines.tiles.cooperative;

import dev.sugarcube.Item;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.PackedElements;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.Source;
import dev.sugarcube.routines.tiles.common.Sums;
import dev.sugarcube.routines.tiles.common.TileHardware;

/**
 * An accumulator as Vulkan's cooperative matrices, dealt out to a grid of subgroups in turn. Nothing says which item
 * holds which of their elements, so for anything but a product the values move to {@link Sums}, through shared memory.
 */
public final class CooperativeSums extends Sums {
    /** The values move a block of rows at a time, over so many columns. */
    private static final int STAGED_COLUMNS = 16;

    private static final int STAGED_STRIDE = STAGED_COLUMNS + TileHardware.CHUNK_WORDS;

    private final int subgroupsDown;
    private final int subgroupsAcross;
    private final int down;
    private final int across;
    private final float[] fragments;
    private final int[] staging;

    /** Whether the fragments hold the current values. */
    private boolean isPacked = true;

    public CooperativeSums(Item item, int rows, int columns) {
        super(item, MatrixFormat.FLOAT, rows, columns);
        int allDown = rows / TileHardware.fragmentRows();
        int allAcross = columns / TileHardware.fragmentColumns();

        this.subgroupsAcross = squarest(item.subgroup().count(), allDown, allAcross);
        this.subgroupsDown = item.subgroup().count() / subgroupsAcross;
        this.down = allDown / subgroupsDown;
        this.across = allAcross / subgroupsAcross;
        this.fragments = TileHardware.ownFloats(down * across);
        this.staging = TileHardware.scratchWords(item, item.groupSize() / 2 * STAGED_STRIDE);
    }

    /** How many subgroups side by side load the fewest operands. A driver offers only sizes for which some number fits. */
    private static int squarest(int subgroups, int allDown, int allAcross) {
        int best = 0;
        int fewest = Integer.MAX_VALUE;
        for (@Unroll int side = 1; side <= subgroups; side *= 2) {
            int loads = allDown * side / subgroups + allAcross / side;
            if (subgroups % side == 0 && allAcross % side == 0 && allDown % (subgroups / side) == 0 && loads < fewest) {
                best = side;
                fewest = loads;
            }
        }
        return best;
    }

    /** How far apart a subgroup's fragments are. */
    private int height() {
        return subgroupsDown * TileHardware.fragmentRows();
    }

    private int width() {
        return subgroupsAcross * TileHardware.fragmentColumns();
    }

    private int fragmentRow(int fragment) {
        int own = Indices.divide(item.subgroup().index(), subgroupsAcross);
        return own * TileHardware.fragmentRows() + fragment * height();
    }

    private int fragmentColumn(int fragment) {
        int own = Indices.remainder(item.subgroup().index(), subgroupsAcross);
        return own * TileHardware.fragmentColumns() + fragment * width();
    }

    @Override
    protected void setAll(Number value) {
        for (@Unroll int i = 0; i < fragments.length; i++) {
            TileHardware.fillFragment(fragments, i, value.floatValue());
        }
        isPacked = true;
    }

    public void multiplyAdd(SharedTile left, SharedTile right) {
        if (!isPacked) {
            move(true);
        }
        isPacked = true;
        float[] lefts = TileHardware.ownFloats(down);
        float[] rights = TileHardware.ownFloats(1);
        int firstLeft = chunks(left.indexOf(fragmentRow(0), 0));
        int firstRight = chunks(right.indexOf(0, fragmentColumn(0)));
        for (@Unroll int depth = 0; depth < right.rows(); depth += TileHardware.fragmentDepth()) {
            for (@Unroll int i = 0; i < down; i++) {
                load(lefts, i, TileHardware.LEFT, left, firstLeft + chunks(left.offsetOf(i * height(), depth)));
            }
            for (@Unroll int j = 0; j < across; j++) {
                load(rights, 0, TileHardware.RIGHT, right, firstRight + chunks(right.offsetOf(depth, j * width())));
                for (@Unroll int i = 0; i < down; i++) {
                    TileHardware.multiplyFragments(fragments, lefts, rights, i * across + j, i, 0);
                }
            }
        }
    }

    private static void load(float[] into, int index, int use, SharedTile tile, int chunk) {
        TileHardware.loadFragment(
                into, tile.memory, index, use, chunk, chunks(tile.layout.paddedLineWords()), tile.isColumnMajor);
    }

    private static int chunks(int words) {
        return Indices.divide(words, TileHardware.CHUNK_WORDS);
    }

    @Override
    public void settle() {
        super.settle();
        if (isPacked) {
            move(false);
        }
        isPacked = false;
    }

    /** Takes the bits of neighbours in a row, and the place of the first. */
    private interface RunAction {
        void accept(int[] bits, int row, int column);
    }

    /**
     * Hands on the packed values in runs of one or two chunks. Each subgroup passes its fragments through its own part of
     * the shared memory, so that it waits for no other. An item gets other elements here than it holds in {@link Sums}, so
     * a barrier before and after keeps stores to one place in order.
     */
    private void forEachRun(int length, RunAction action) {
        Subgroup subgroup = item.subgroup();
        int columns = TileHardware.fragmentColumns();
        int words = TileHardware.fragmentRows() * columns;
        int start = subgroup.index() * words;
        int[] bits = TileHardware.ownWords(length);
        item.barrier();
        for (@Unroll int i = 0; i < fragments.length; i++) {
            TileHardware.storeFragment(staging, fragments, i, chunks(start), chunks(columns));
            subgroup.barrier();
            for (@Unroll int first = 0; first < words; first += subgroup.size() * length) {
                int word = first + subgroup.lane() * length;
                if (first + subgroup.size() * length <= words || word < words) {
                    for (@Unroll int next = 0; next < length; next += TileHardware.CHUNK_WORDS) {
                        TileHardware.loadWords(bits, staging, next, start + word + next);
                    }
                    action.accept(
                            bits,
                            fragmentRow(i / across) + Indices.divide(word, columns),
                            fragmentColumn(i % across) + Indices.remainder(word, columns));
                }
            }
            subgroup.barrier();
        }
        item.barrier();
    }

    private void move(boolean packs) {
        for (@Unroll int block = 0; block < blocks(); block++) {
            for (@Unroll int column = 0; column < columns(); column += STAGED_COLUMNS) {
                TileHardware.barrier(item);
                if (packs) {
                    moveValues(block, column, true);
                } else {
                    moveFragments(block * blockRows(), blockRows(), column, false);
                }
                TileHardware.barrier(item);
                if (packs) {
                    moveFragments(block * blockRows(), blockRows(), column, true);
                } else {
                    moveValues(block, column, false);
                }
            }
        }
    }

    private void moveValues(int block, int firstColumn, boolean packs) {
        for (@Unroll int i = 0; i < STAGED_COLUMNS / 2; i++) {
            int index = indexOf(block, firstColumn / STRIP) + i;
            int word = rowOf(i / 2 % 2) * STAGED_STRIDE + columnOf(i / QUAD) + i % 2;
            if (packs) {
                TileHardware.store(staging, word, Float.floatToRawIntBits(floats()[index]));
            } else {
                floats()[index] = Float.intBitsToFloat(TileHardware.load(staging, word));
            }
        }
    }

    private void moveFragments(int firstRow, int rows, int firstColumn, boolean packs) {
        for (@Unroll int i = firstRow / height(); i * height() < firstRow + rows; i++) {
            for (@Unroll int j = firstColumn / width(); j * width() < firstColumn + STAGED_COLUMNS; j++) {
                int row = fragmentRow(i) - firstRow;
                int column = fragmentColumn(j) - firstColumn;
                if (Indices.isBelow(row, rows) && Indices.isBelow(column, STAGED_COLUMNS)) {
                    int start = chunks(row * STAGED_STRIDE + column);
                    if (packs) {
                        TileHardware.loadFragment(
                                fragments,
                                staging,
                                i * across + j,
                                TileHardware.SUMS,
                                start,
                                chunks(STAGED_STRIDE),
                                false);
                    } else {
                        TileHardware.storeFragment(staging, fragments, i * across + j, start, chunks(STAGED_STRIDE));
                    }
                }
            }
        }
    }

    @Override
    protected void storeValues(Source target, MatrixBatch.Window window) {
        if (!target.isAligned
                || target.isColumnMajor
                || !isPacked
                || target.format().bytes() == Byte.BYTES
                || target.format() == MatrixFormat.DOUBLE) {
            super.storeValues(target, window);
            return;
        }
        MatrixFormat format = target.format();
        forEachRun(TileHardware.CHUNK_WORDS * format.perWord(), (bits, row, column) -> {
            if (target.has(window, row, column)) {
                TileHardware.storeWords(
                        target.array,
                        target.indexOf(window, row, column),
                        TileHardware.CHUNK_WORDS,
                        rounded(format, bits, 0),
                        rounded(format, bits, 1),
                        rounded(format, bits, 2),
                        rounded(format, bits, 3));
            }
        });
    }

    /** A word of a format, from the bits of floats. */
    private static int rounded(MatrixFormat format, int[] bits, int word) {
        return PackedElements.word(format, word, i -> Float.intBitsToFloat(bits[i]));
    }
}

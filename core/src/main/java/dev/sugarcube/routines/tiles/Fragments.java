package dev.sugarcube.routines.tiles;

import dev.sugarcube.Item;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;

/**
 * An accumulator as Vulkan's cooperative matrices, dealt out to a grid of subgroups in turn. Nothing says which item
 * holds which of their elements, so for anything but a product the values move to {@link Sums}, through shared memory.
 */
final class Fragments {
    /** The values move a block of rows at a time, over so many columns. */
    private static final int STAGED_COLUMNS = 16;

    private static final int STAGED_STRIDE = STAGED_COLUMNS + TileHardware.CHUNK_WORDS;

    private final Item item;
    private final int subgroupsDown;
    private final int subgroupsAcross;
    private final int down;
    private final int across;
    private final float[] fragments;
    private final int[] staging;

    /** Whether the fragments hold the current values. */
    private boolean isPacked = true;

    Fragments(Item item, int rows, int columns) {
        int allDown = rows / TileHardware.fragmentRows();
        int allAcross = columns / TileHardware.fragmentColumns();
        this.item = item;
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

    private int rowOf(int fragment) {
        int own = Words.over(item.subgroup().index(), subgroupsAcross);
        return own * TileHardware.fragmentRows() + fragment * height();
    }

    private int columnOf(int fragment) {
        int own = Words.within(item.subgroup().index(), subgroupsAcross);
        return own * TileHardware.fragmentColumns() + fragment * width();
    }

    void fill(float value) {
        for (@Unroll int i = 0; i < fragments.length; i++) {
            TileHardware.fillFragment(fragments, i, value);
        }
        isPacked = true;
    }

    void multiplyAdd(Sums sums, SharedTile left, SharedTile right) {
        pack(sums);
        float[] lefts = TileHardware.ownFloats(down);
        float[] rights = TileHardware.ownFloats(1);
        int firstLeft = chunks(left.indexOf(rowOf(0), 0));
        int firstRight = chunks(right.indexOf(0, columnOf(0)));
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
        return Words.over(words, TileHardware.CHUNK_WORDS);
    }

    private void pack(Sums sums) {
        if (!isPacked) {
            move(sums, true);
        }
        isPacked = true;
    }

    void unpack(Sums sums) {
        if (isPacked) {
            move(sums, false);
        }
        isPacked = false;
    }

    boolean isPacked() {
        return isPacked;
    }

    /** Takes the bits of neighbours in a row, and the place of the first. */
    interface RunAction {
        void accept(int[] bits, int row, int column);
    }

    /**
     * Hands on the packed values in runs of one or two chunks. Each subgroup passes its fragments through its own part of
     * the shared memory, so that it waits for no other. An item gets other elements here than it holds in {@link Sums}, so
     * the group meets before and after, which keeps stores to one place in order.
     */
    void forEachRun(int length, RunAction action) {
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
                            rowOf(i / across) + Words.over(word, columns),
                            columnOf(i % across) + Words.within(word, columns));
                }
            }
            subgroup.barrier();
        }
        item.barrier();
    }

    private void move(Sums sums, boolean packs) {
        for (@Unroll int block = 0; block < sums.blocks(); block++) {
            for (@Unroll int column = 0; column < sums.columns(); column += STAGED_COLUMNS) {
                TileHardware.barrier(item);
                if (packs) {
                    moveValues(sums, block, column, true);
                } else {
                    moveFragments(block * sums.blockRows(), sums.blockRows(), column, false);
                }
                TileHardware.barrier(item);
                if (packs) {
                    moveFragments(block * sums.blockRows(), sums.blockRows(), column, true);
                } else {
                    moveValues(sums, block, column, false);
                }
            }
        }
    }

    private void moveValues(Sums sums, int block, int firstColumn, boolean packs) {
        for (@Unroll int i = 0; i < STAGED_COLUMNS / 2; i++) {
            int index = sums.indexOf(block, firstColumn / Sums.STRIP) + i;
            int word = sums.rowOf(i / 2 % 2) * STAGED_STRIDE + sums.columnOf(i / Sums.QUAD) + i % 2;
            if (packs) {
                TileHardware.store(staging, word, Float.floatToRawIntBits(sums.values[index]));
            } else {
                sums.values[index] = Float.intBitsToFloat(TileHardware.load(staging, word));
            }
        }
    }

    private void moveFragments(int firstRow, int rows, int firstColumn, boolean packs) {
        for (@Unroll int i = firstRow / height(); i * height() < firstRow + rows; i++) {
            for (@Unroll int j = firstColumn / width(); j * width() < firstColumn + STAGED_COLUMNS; j++) {
                int row = rowOf(i) - firstRow;
                int column = columnOf(j) - firstColumn;
                if (Words.isBelow(row, rows) && Words.isBelow(column, STAGED_COLUMNS)) {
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
}

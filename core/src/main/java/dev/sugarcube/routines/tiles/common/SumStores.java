package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;

/** Writes an accumulator to memory, rounded to a format. */
public final class SumStores {
    /** The rest of a row from an item's first element. Its stores differ only by constants, so they need no branches. */
    private record Run(int start, int room) {
        static Run of(Source target, MatrixBatch.Window window, int row, int column) {
            return new Run(target.indexOf(window, row, column), target.room(window, row, column));
        }
    }

    private SumStores() {}

    /** Makes a tile of it that every item can see. */
    public static SharedTile share(Sums sums, MatrixFormat format) {
        TileLayout layout = new TileLayout(format, sums.rows(), sums.columns());
        int[] memory = TileHardware.sharedWords(sums.item, layout.words());
        SharedTile tile = new SharedTile(memory, 0, layout, false, null, 0);
        sums.settle();
        AsyncProducts.await(memory);
        TileHardware.barrier(sums.item);
        float[] values = sums.floats();
        sums.forEach((index, row, column) -> {
            if (format.bytes() == Float.BYTES) {
                boolean rounds =
                        format == MatrixFormat.TF32 && TileHardware.units().isPtx();
                int word = rounds
                        ? TileHardware.pack(format.code(), values[index], 0)
                        : PackedElements.round(format, values[index]);
                TileHardware.store(memory, tile.indexOf(row, column), word);
            } else if (index % 2 == 0 && format.isNarrow()) {
                TileHardware.store(memory, tile.indexOf(row, column), pair(sums, format, index));
            } else if (index % 2 == 0) {
                int own = pair(sums, format, index);
                int word = PackedElements.join(own, sums.quad().exchange(own, 1));
                if (sums.placeInQuad() % 2 == 0) {
                    TileHardware.store(memory, tile.indexOf(row, column), word);
                }
            }
        });
        AsyncProducts.publishStores();
        TileHardware.barrier(sums.item);
        return tile;
    }

    static void store(Sums sums, Source target, MatrixBatch.Window window) {
        if (!target.isAligned || target.isColumnMajor || !TileHardware.multiplies(MatrixFormat.HALF.code())) {
            sums.forEach((index, row, column) -> {
                int line = target.isColumnMajor ? column : row;
                int element = target.isColumnMajor ? row : column;
                // Were this inside the test, each store would take a branch.
                int place = target.indexOf(window, line, element);
                if (target.has(window, line, element)) {
                    PackedElements.store(target, place, sums.get(index));
                }
            });
            return;
        }

        sums.settle();
        int strips = sums.columns() / Sums.STRIP;
        int inChunks = target.format().bytes() < Integer.BYTES ? strips - strips % Sums.QUAD : 0;
        for (@Unroll int own = 0; own < sums.ownRows(); own++) {
            Run chunks = Run.of(target, window, sums.rowOf(own), sums.placeInQuad() * Sums.STRIP);
            for (@Unroll int strip = 0; strip < inChunks; strip += Sums.QUAD) {
                storeChunk(sums, target, chunks, own, strip);
            }
            Run pairs = Run.of(target, window, sums.rowOf(own), sums.columnOf(0));
            for (@Unroll int strip = inChunks; strip < strips; strip++) {
                storePair(sums, target, pairs, own, strip);
            }
        }
    }

    private static void storePair(Sums sums, Source target, Run run, int ownRow, int strip) {
        if (strip * Sums.STRIP >= run.room()) {
            return;
        }
        int index = run.start() + strip * Sums.STRIP;
        MatrixFormat format = target.format();
        int first = sums.pairOf(ownRow, strip);
        if (format.bytes() == Byte.BYTES) {
            PackedElements.store(target, index, sums.get(first));
            PackedElements.store(target, index + 1, sums.get(first + 1));
        } else if (format.isNarrow()) {
            TileHardware.storeWords(target.array, index, 1, pair(sums, format, first), 0, 0, 0);
        } else {
            PackedElements.Bits bits = (next, part) -> PackedElements.round(format, sums.get(first + next), part);
            boolean isWide = format == MatrixFormat.DOUBLE;
            TileHardware.storeWords(
                    target.array,
                    index,
                    format.wordsIn(2),
                    PackedElements.assemble(format, 0, bits),
                    PackedElements.assemble(format, 1, bits),
                    isWide ? bits.get(1, 0) : 0,
                    isWide ? bits.get(1, 1) : 0);
        }
    }

    /** A quad transposes its words of four strips, so that each item has one strip's and stores them at once. */
    private static void storeChunk(Sums sums, Source target, Run run, int ownRow, int firstStrip) {
        Pair low =
                swap(sums, 1, packed(sums, target, ownRow, firstStrip), packed(sums, target, ownRow, firstStrip + 1));
        Pair high = swap(
                sums, 1, packed(sums, target, ownRow, firstStrip + 2), packed(sums, target, ownRow, firstStrip + 3));
        Pair even = swap(sums, 2, low.first(), high.first());
        Pair odd = swap(sums, 2, low.second(), high.second());
        if (firstStrip * Sums.STRIP >= run.room()) {
            return;
        }
        if (target.format().bytes() == Byte.BYTES) {
            TileHardware.storeWords(
                    target.array,
                    run.start() + firstStrip * Sums.STRIP,
                    2,
                    PackedElements.join(even.first(), odd.first()),
                    PackedElements.join(even.second(), odd.second()),
                    0,
                    0);
        } else {
            TileHardware.storeWords(
                    target.array,
                    run.start() + firstStrip * Sums.STRIP,
                    TileHardware.CHUNK_WORDS,
                    even.first(),
                    odd.first(),
                    even.second(),
                    odd.second());
        }
    }

    private record Pair(int first, int second) {}

    /** Of two items whose indices differ in a bit, the lower gets both first words and the upper both second ones. */
    private static Pair swap(Sums sums, int bit, int first, int second) {
        int isUpper = sums.item.localIndex() & bit;
        int received = sums.quad().exchange(TileHardware.ifBelow(0, isUpper, first, second), bit);
        return new Pair(
                TileHardware.ifBelow(0, isUpper, received, first), TileHardware.ifBelow(0, isUpper, second, received));
    }

    private static int packed(Sums sums, Source target, int ownRow, int strip) {
        return pair(sums, target.format(), sums.pairOf(ownRow, strip));
    }

    /** Two neighbours as elements of one or two bytes, in the low bits of a word. */
    private static int pair(Sums sums, MatrixFormat format, int first) {
        Number low = sums.get(first);
        Number high = sums.get(first + 1);
        return format.isNarrow()
                ? PackedElements.pack(format, low.floatValue(), high.floatValue())
                : (PackedElements.round(format, low, 0) & 0xFF) | PackedElements.round(format, high, 0) << Byte.SIZE;
    }
}

package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;

/** Writes an accumulator to memory, rounded to a format. */
public final class SumStores {
    /** In NVIDIA's layouts, a quad of neighbouring items has the pairs of a strip of columns. */
    private static final int QUAD = 4;

    private static final int STRIP = 2 * QUAD;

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
        sums.forEach((index, row, column) -> shareWord(sums, format, index, memory, tile.indexOf(row, column)));
        AsyncProducts.publishStores();
        TileHardware.barrier(sums.item);
        return tile;
    }

    /** All items call it for each value in turn. The one whose value starts a word of a tile stores that word. */
    public static void shareWord(Sums sums, MatrixFormat format, int index, int[] memory, int place) {
        int width = format.perWord();
        if (index % sums.ownColumnsIn(width) != 0) {
            return;
        }
        int word = gather(sums, format, index, width);
        int others = (width > 1 ? sums.peerAt(1) : 0) | (width > 2 ? sums.peerAt(2) : 0);
        if (others == 0 || (sums.item.localIndex() & others) == 0) {
            TileHardware.store(memory, place, word);
        }
    }

    /** The bits of so many neighbours, in the item that has the first. */
    private static int gather(Sums sums, MatrixFormat format, int index, int width) {
        if (width == 1) {
            float value = sums.floats()[index];
            return format == MatrixFormat.TF32 && TileHardware.units().isPtx()
                    ? TileHardware.pack(format.code(), value, 0)
                    : PackedElements.round(format, value);
        }
        int half = width / 2;
        int peer = sums.peerAt(half);
        if (half == 1 && peer == 0) {
            return pair(sums, format, index);
        }
        int low = gather(sums, format, index, half);
        int high = peer == 0
                ? gather(sums, format, index + sums.ownColumnsIn(half), half)
                : sums.peers().exchange(low, peer);
        int bits = half * format.bytes() * Byte.SIZE;
        return (low & ((1 << bits) - 1)) | high << bits;
    }

    static void store(Sums sums, Source target, MatrixBatch.Window window) {
        if (!target.isAligned
                || target.isColumnMajor
                || !TileHardware.multiplies(MatrixFormat.HALF.code())
                || sums.peerAt(1) != 0) {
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
        int strips = sums.ownColumns() / 2;
        boolean hasQuads = sums.peerAt(2) == 1 && sums.peerAt(QUAD) == 2 && sums.peerAt(STRIP) == 0;
        int inChunks = hasQuads && target.format().bytes() < Integer.BYTES ? strips - strips % QUAD : 0;
        int ownStrip = (sums.firstColumn() & -STRIP) + Indices.remainder(sums.item.localIndex(), QUAD) * STRIP;
        for (@Unroll int own = 0; own < sums.ownRows(); own++) {
            Run chunks = Run.of(target, window, sums.rowOf(own), ownStrip);
            for (@Unroll int strip = 0; strip < inChunks; strip += QUAD) {
                storeChunk(sums, target, chunks, own, strip);
            }
            Run pairs = Run.of(target, window, sums.rowOf(own), sums.firstColumn());
            for (@Unroll int strip = inChunks; strip < strips; strip++) {
                storePair(sums, target, pairs, own, strip);
            }
        }
    }

    private static void storePair(Sums sums, Source target, Run run, int ownRow, int strip) {
        int offset = sums.columnOffset(2 * strip);
        if (offset >= run.room()) {
            return;
        }
        int index = run.start() + offset;
        MatrixFormat format = target.format();
        int first = sums.valueAt(ownRow, 2 * strip);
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
        if (firstStrip * STRIP >= run.room()) {
            return;
        }
        if (target.format().bytes() == Byte.BYTES) {
            TileHardware.storeWords(
                    target.array,
                    run.start() + firstStrip * STRIP,
                    2,
                    PackedElements.join(even.first(), odd.first()),
                    PackedElements.join(even.second(), odd.second()),
                    0,
                    0);
        } else {
            TileHardware.storeWords(
                    target.array,
                    run.start() + firstStrip * STRIP,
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
        int received = sums.peers().exchange(TileHardware.ifBelow(0, isUpper, first, second), bit);
        return new Pair(
                TileHardware.ifBelow(0, isUpper, received, first), TileHardware.ifBelow(0, isUpper, second, received));
    }

    private static int packed(Sums sums, Source target, int ownRow, int strip) {
        return pair(sums, target.format(), sums.valueAt(ownRow, 2 * strip));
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

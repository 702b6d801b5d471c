package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.ByteArray;
import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Float8Array;
import dev.sugarcube.FloatArray;
import dev.sugarcube.HalfArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;

/**
 * The operations that the compiler knows by name. The bodies serve the {@code debug} device, which has no matrix units.
 * No index is checked. A word has 32 bits, and a format is a {@link MatrixFormat#code}.
 */
@SuppressWarnings({"UnusedVariable", "DoNotCallSuggester"})
public final class TileHardware {
    /** How many words the widest access moves. Such a chunk starts at a multiple of its size. */
    public static final int CHUNK_WORDS = 4;

    /** What a cooperative matrix is for, in SPIR-V's numbers. */
    public static final int LEFT = 0;

    public static final int RIGHT = 1;

    /** What a kernel may {@link #need}: to work on an accumulator's rows, and to have all its tiles in shared memory. */
    public static final int WHOLE_ROWS = 0;

    public static final int SHARED_TILES = 1;

    private TileHardware() {}

    public static MatrixUnits.Kind units() {
        return MatrixUnits.Kind.NONE;
    }

    /** Whether the units take tiles of a format. */
    public static boolean multiplies(@Comptime int format) {
        return false;
    }

    /** Whether the launch trades precision for speed. */
    public static boolean allowsFastMath() {
        return false;
    }

    /** Refuses the kernel. The problem may show constants. */
    static void refuse(String problem, String fix) {
        throw new IllegalArgumentException(problem + "\nFix: " + fix);
    }

    /** Demands that the whole group comes here together, with the same numbers. */
    public static void agree(int first, int second, int third) {}

    /**
     * Tells the compiler of a tile that is read, and does nothing.
     *
     * @param matrix which the compiler numbers
     * @param origin the index of the first element of the tile's matrix
     * @param across the tile's position across the lines, and likewise {@code along} them
     */
    static void readTile(
            DeviceArray array,
            Source matrix,
            int origin,
            int across,
            int tileLines,
            int lines,
            int lineStride,
            int along,
            int tileWidth,
            int width,
            int elementStride) {}

    /** The same for a matrix that has no source. */
    public static void readTile(
            DeviceArray array,
            int matrix,
            int origin,
            int across,
            int tileLines,
            int lines,
            int lineStride,
            int along,
            int tileWidth,
            int width,
            int elementStride) {}

    /** The same for a tile that is written from here to {@link #endWrite}. Either may be a barrier. */
    static void writeTile(
            DeviceArray array,
            Source matrix,
            int origin,
            int across,
            int tileLines,
            int lines,
            int lineStride,
            int along,
            int tileWidth,
            int width,
            int elementStride) {}

    static void endWrite() {}

    /** How many bytecodes the compiler has inlined so far, as a constant. It has a limit on those. */
    public static int inlined() {
        return 0;
    }

    /** Whether the code runs as plain Java, where no compiler adds what it needs. */
    static boolean isPlainJava() {
        return true;
    }

    /** An array in registers, with undefined contents. */
    public static float[] ownFloats(int length) {
        return new float[length];
    }

    public static int[] ownWords(int length) {
        return new int[length];
    }

    public static double[] ownDoubles(int length) {
        return new double[length];
    }

    /** A shared array with undefined contents. One that fills whole KiB starts at a multiple of that. */
    public static int[] sharedWords(Item item, int length) {
        return item.sharedInts(length);
    }

    /** Like {@link #sharedWords}, but calls with one length may give the same array. Each use starts with a barrier. */
    public static int[] scratchWords(Item item, int length) {
        return item.sharedInts(length);
    }

    /** A barrier that orders only shared memory, and so lets loads from buffers stay in flight. */
    public static void barrier(Item item) {
        item.barrier();
    }

    /** The same for a whole subgroup of the device. */
    public static void subgroupBarrier(Item item) {
        item.subgroup().barrier();
    }

    /** Whether the kernel makes that call of {@link #need} anywhere, also after this. */
    public static boolean needs(int what) {
        throw missing();
    }

    public static void need(int what) {
        throw missing();
    }

    /** A choice without a branch, by an unsigned comparison. */
    public static int ifBelow(int index, int length, int then, int otherwise) {
        return Integer.compareUnsigned(index, length) < 0 ? then : otherwise;
    }

    public static int load(int[] shared, int index) {
        return shared[index];
    }

    public static void store(int[] shared, int index, int word) {
        shared[index] = word;
    }

    /** The bits of an element. Those of a narrow one have their sign extended. */
    public static int load(DeviceArray array, int index) {
        return switch (array) {
            case HalfArray halves -> halves.getBits(index);
            case BFloat16Array rough -> rough.getBits(index);
            case Float8Array small -> small.getBits(index);
            case ByteArray bytes -> bytes.get(index);
            case IntArray ints -> ints.get(index);
            default -> Float.floatToRawIntBits(((FloatArray) array).get(index));
        };
    }

    /** The bits of a double. */
    static long loadLong(DeviceArray array, int index) {
        return Double.doubleToRawLongBits(((DoubleArray) array).get(index));
    }

    static void store(DeviceArray array, int index, long bits) {
        ((DoubleArray) array).set(index, Double.longBitsToDouble(bits));
    }

    static void store(DeviceArray array, int index, int bits) {
        switch (array) {
            case HalfArray halves -> halves.setBits(index, (short) bits);
            case BFloat16Array rough -> rough.setBits(index, (short) bits);
            case Float8Array small -> small.setBits(index, (byte) bits);
            case ByteArray bytes -> bytes.set(index, (byte) bits);
            case IntArray ints -> ints.set(index, bits);
            default -> ((FloatArray) array).set(index, Float.intBitsToFloat(bits));
        }
    }

    // On the CPU. One item makes each call for its group.

    public static float[] sharedFloats(Item item, int length) {
        throw missing();
    }

    public static double[] sharedDoubles(Item item, int length) {
        throw missing();
    }

    /** Copies lines of whole words, a pitch apart. Unless they make the whole tile, the rest becomes zeros. */
    public static void copyLines(
            int[] shared,
            DeviceArray array,
            int pitch,
            int first,
            int lineStride,
            int lines,
            int width,
            boolean isWhole) {
        throw missing();
    }

    /**
     * Sets the first rows of a shared array to a product, or adds it to them. An operand is a device array or a tile's
     * words, and its offset and strides count elements.
     */
    public static void multiplyBlocks(
            Object sums,
            Object left,
            Object right,
            @Comptime int leftFormat,
            int leftOffset,
            int leftRowStride,
            int leftColumnStride,
            @Comptime int rightFormat,
            int rightOffset,
            int rightRowStride,
            int rightColumnStride,
            int rows,
            int columns,
            int depth,
            boolean adds) {
        throw missing();
    }

    // With a GPU's matrix units.

    /** Loads the chunk that starts at an element. */
    public static void loadWords(int[] own, DeviceArray array, @Comptime int first, int index) {
        throw missing();
    }

    /** Loads the chunk that starts at a word. */
    public static void loadWords(int[] own, int[] shared, @Comptime int first, int index) {
        throw missing();
    }

    /** Stores the first 1, 2 or 4 words at an element whose address is a multiple of their size. */
    public static void storeWords(DeviceArray array, int index, @Comptime int count, int a, int b, int c, int d) {
        throw missing();
    }

    /** Stores a chunk. The count is 4. */
    public static void storeWords(int[] shared, int index, @Comptime int count, int a, int b, int c, int d) {
        throw missing();
    }

    /** Rounds two floats to one word of a narrow format, or the first to tf32. With cooperative matrices, only to halves. */
    public static int pack(@Comptime int format, float low, float high) {
        throw missing();
    }

    // With cooperative matrices. Each element of an array of factors stands for a whole one, and only these touch it.
    // An
    // array of sums has the item's elements of one fragment after another.

    /** The start and the stride count chunks. */
    public static void loadFragment(
            float[] factors,
            int[] shared,
            @Comptime int index,
            @Comptime int format,
            @Comptime int use,
            int start,
            @Comptime int stride,
            @Comptime boolean isColumnMajor) {
        throw missing();
    }

    /** Rounds a fragment of sums to a left factor. */
    public static void convertFragment(
            float[] lefts, float[] sums, @Comptime int left, @Comptime int format, @Comptime int sum) {
        throw missing();
    }

    public static void multiplyFragments(
            Object sums,
            float[] lefts,
            float[] rights,
            @Comptime int format,
            @Comptime int sum,
            @Comptime int left,
            @Comptime int right) {
        throw missing();
    }

    /** How many components the driver gives a lane in a fragment of such sums. */
    public static int countComponents(Object sums) {
        throw missing();
    }

    // With PTX from sm_80 on.

    /**
     * Starts a ring of stages, with a chunk of state for each, once the copies of its last use are over. Stages are filled
     * and awaited in turn. The target counts those turns itself, so that a failed group's stale variables cannot make
     * it wait in vain, and it awaits what is left when the kernel ends.
     *
     * @param arrivals how many items must arrive before a stage is full
     * @return the stage that is filled first, which is 0 unless tensor copies fill the ring
     */
    public static int open(int[] ring, @Comptime int arrivals) {
        throw missing();
    }

    /** Starts to copy a chunk, of which only the given number of bytes is read; the rest become zeros. */
    public static void copyWords(int[] shared, DeviceArray array, int word, int index, int bytes) {
        throw missing();
    }

    /** Makes the next stage full once every item's chunks so far have come. */
    public static void arrive(int[] ring) {
        throw missing();
    }

    /** Waits until the next stage is full. */
    public static void await(int[] ring) {
        throw missing();
    }

    /** {@code ldmatrix}: loads four squares of 8 x 8 narrow elements, of which each lane names one line. */
    public static void loadSquares(
            int[] own, int[] shared, @Comptime int first, int word, @Comptime boolean transposes) {
        throw missing();
    }

    /** Loads the double that starts at a word. */
    public static void loadDouble(double[] own, int[] shared, @Comptime int index, int word) {
        throw missing();
    }

    /**
     * {@code mma.sync} of 16 x 8 sums, over 32 bytes of depth in words, or on Hopper over 16 doubles. The numbers are the first
     * index in each array.
     */
    public static void multiplyInWarp(
            Object sums,
            Object lefts,
            Object rights,
            @Comptime int format,
            @Comptime int sum,
            @Comptime int left,
            @Comptime int right,
            @Comptime int leftFormat) {
        throw missing();
    }

    /** {@code mma.sync} of 8 x 8 doubles, over a depth of 4. */
    public static void multiplyDoubleSquare(
            double[] sums,
            double[] lefts,
            double[] rights,
            @Comptime int sum,
            @Comptime int left,
            @Comptime int right) {
        throw missing();
    }

    // On Hopper.

    /**
     * Fills the next stage with boxes that lie side by side, as soon as every subgroup has come here. The arguments from
     * the format on make a {@link TensorMap}.
     */
    public static void copyTensor(
            int[] shared,
            int[] ring,
            DeviceArray array,
            int word,
            int firstElement,
            int firstLine,
            int plane,
            @Comptime int boxes,
            @Comptime int format,
            @Comptime int boxWidth,
            @Comptime int boxLines,
            int offset,
            int width,
            int lines,
            int lineStride,
            int planes) {
        throw missing();
    }

    /**
     * The same for the windows over images, from the one that starts at a pixel on. Each box has a first channel, and a tap whose
     * distances from that pixel take {@link TensorMap#tapBits} each. Axes beyond the rank are ignored.
     */
    public static void copyUnfolded(
            int[] shared,
            int[] ring,
            DeviceArray array,
            int word,
            int x,
            int y,
            int z,
            @Comptime int boxes,
            @Comptime int format,
            @Comptime int boxWidth,
            @Comptime int boxLines,
            int offset,
            int channels,
            int images,
            int imageStride,
            @Comptime int rank,
            int xSize,
            int xStride,
            int xOrigin,
            int xUpper,
            int xStep,
            int ySize,
            int yStride,
            int yOrigin,
            int yUpper,
            int yStep,
            int zSize,
            int zStride,
            int zOrigin,
            int zUpper,
            int zStep,
            int image,
            int channel0,
            int tap0,
            int channel1,
            int tap1,
            int channel2,
            int tap2,
            int channel3,
            int tap3) {
        throw missing();
    }

    /** Gives up the stages that were awaited, but for so many of the latest. A stage must be given up before its next copy. */
    public static void release(int[] ring, @Comptime int kept) {
        throw missing();
    }

    /** Orders an item's own accesses to shared memory with those of the copy engine and of {@code wgmma}. */
    public static void fenceCopies() {
        throw missing();
    }

    /** In bytes. */
    public static int addressOf(int[] shared) {
        throw missing();
    }

    public static void beginBatch() {
        throw missing();
    }

    /**
     * Starts a {@code wgmma} of 64 rows, over 32 bytes of depth.
     *
     * @param left a matrix descriptor, or the first index if the array is in registers
     */
    public static void multiplyInWarpgroup(
            Object sums,
            int[] lefts,
            int[] rights,
            @Comptime int format,
            @Comptime int sum,
            @Comptime int columns,
            long left,
            long right,
            @Comptime boolean adds,
            @Comptime boolean transposesLeft,
            @Comptime boolean transposesRight,
            @Comptime int leftFormat) {
        throw missing();
    }

    public static void endBatch() {
        throw missing();
    }

    /** Waits for the batches that use an array. */
    public static void settle(Object array) {
        throw missing();
    }

    /** Waits for the batches that used an array before the previous call of this. */
    public static void retire(int[] shared) {
        throw missing();
    }

    private static IllegalStateException missing() {
        return new IllegalStateException("Only compiled code has matrix units");
    }
}

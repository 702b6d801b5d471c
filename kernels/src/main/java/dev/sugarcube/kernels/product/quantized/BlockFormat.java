package dev.sugarcube.kernels.product.quantized;

import dev.sugarcube.ByteMath;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;

/**
 * How ggml packs weights into blocks. A kernel takes them in runs of 32, each as bytes {@code q} from which a weight is
 * {@code scale * (q - zero) - minimum}. Blocks start at any even address, so a run's words are loaded as they lie, and
 * shifted into place only when they are used.
 */
public sealed interface BlockFormat {
    int RUN = 32;

    /** How many words of four bytes a run decodes to. */
    int QUADS = RUN / Integer.BYTES;

    int blockLength();

    int blockBytes();

    /** How many words {@link #load} fills. */
    int words();

    /** Takes the run's number among all of the array. */
    void load(Words from, int run, Registers<Integer> words);

    /** How many neighbouring runs one load brings, starting at a multiple of that. */
    default int runsTogether() {
        return 1;
    }

    /** Makes the loaded words stand for one of those. */
    default void select(Registers<Integer> words, int which) {}

    /** The same with wide loads, for an array that is made of whole chunks of 16 bytes. */
    BlockFormat widened();

    /** Four neighbouring bytes, as signed numbers. */
    int quad(Registers<Integer> words, int index);

    /** How many parts of a run have a scale of their own. */
    default int scales() {
        return 1;
    }

    float scale(Registers<Integer> words, int part);

    default int zero() {
        return 0;
    }

    default boolean hasMinimum() {
        return false;
    }

    default float minimum(Registers<Integer> words) {
        return 0;
    }

    /** All weights of a run, exactly as ggml gives them. */
    default Registers<Float> weights(Registers<Integer> words) {
        Registers<Integer> quads = Registers.generate(QUADS, i -> quad(words, i));
        Registers<Float> scales = Registers.generate(scales(), part -> scale(words, part));
        float minimum = minimum(words);
        return Registers.generate(
                RUN, i -> weight(quads.get(i / Integer.BYTES), i, scales.get(i * scales() / RUN), minimum));
    }

    /** Takes the quad that holds a weight, and its index in the run. */
    default float weight(int quad, int index, float scale, float minimum) {
        // One instruction picks the byte and takes away the zero.
        float q = ByteMath.dot(quad, 1 << (index % Integer.BYTES * Byte.SIZE), -zero());
        return hasMinimum() ? Math.fma(scale, q, -minimum) : scale * q;
    }

    private static void loadRange(Words from, int first, Registers<Integer> words, int at, int count) {
        for (@Unroll int i = 0; i < count; i++) {
            words.set(at + i, from.get(first + i));
        }
    }

    private static float half(int word, int place) {
        return Float.float16ToFloat((short) (word >>> (place * Short.SIZE)));
    }

    /** Blocks of one run: a half, and then the bytes. Every other one starts in the middle of a word. */
    sealed interface Simple extends BlockFormat {
        @Override
        default int blockLength() {
            return RUN;
        }

        Window window();

        /** The last has the block's address. */
        @Override
        default int words() {
            return window().wordsFor(blockBytes()) + 1;
        }

        @Override
        default void load(Words from, int run, Registers<Integer> words) {
            int address = run * (blockBytes() / Short.BYTES);
            window().load(from, address, blockBytes(), words, 0);
            words.set(words() - 1, address);
        }

        @Override
        default float scale(Registers<Integer> words, int part) {
            return half(window().word(words, 0, words.get(words() - 1), 0), 0);
        }

        default int bytes(Registers<Integer> words, int index) {
            return window().word(words, 0, words.get(words() - 1), 2 * index + 1);
        }
    }

    /** The low nibbles of 16 bytes, and then the high ones. */
    record Q4(Window window) implements Simple {
        public Q4() {
            this(new Window(false));
        }

        @Override
        public BlockFormat widened() {
            return new Q4(new Window(true));
        }

        @Override
        public int blockBytes() {
            return 18;
        }

        @Override
        public int quad(Registers<Integer> words, int index) {
            return bytes(words, index % 4) >>> (index / 4 * 4) & 0x0F0F0F0F;
        }

        @Override
        public int zero() {
            return 8;
        }
    }

    record Q8(Window window) implements Simple {
        public Q8() {
            this(new Window(false));
        }

        @Override
        public BlockFormat widened() {
            return new Q8(new Window(true));
        }

        @Override
        public int blockBytes() {
            return 34;
        }

        @Override
        public int quad(Registers<Integer> words, int index) {
            return bytes(words, index);
        }
    }

    /**
     * Two halves, which scale the six-bit scale and minimum of each of eight runs; those in 12 bytes; and 32 bytes for each
     * two runs, of which the first has the low nibbles.
     */
    record Q4K() implements BlockFormat {
        private static final int HEAD = 4;
        private static final int PLACE = HEAD + QUADS;

        @Override
        public int blockLength() {
            return 8 * RUN;
        }

        @Override
        public int blockBytes() {
            return 144;
        }

        @Override
        public int words() {
            return PLACE + 1;
        }

        @Override
        public void load(Words from, int run, Registers<Integer> words) {
            int block = (run >> 3) * (blockBytes() / Integer.BYTES);
            loadRange(from, block, words, 0, HEAD);
            loadRange(from, block + (run >> 1 & 3) * QUADS + HEAD, words, HEAD, QUADS);
            words.set(PLACE, run & 7);
        }

        @Override
        public int runsTogether() {
            return 2;
        }

        @Override
        public void select(Registers<Integer> words, int which) {
            words.set(PLACE, (words.get(PLACE) & 6) | which);
        }

        /** Its blocks are whole chunks already. */
        @Override
        public BlockFormat widened() {
            return this;
        }

        @Override
        public int quad(Registers<Integer> words, int index) {
            return words.get(HEAD + index) >>> ((words.get(PLACE) & 1) * 4) & 0x0F0F0F0F;
        }

        @Override
        public float scale(Registers<Integer> words, int part) {
            return half(words.get(0), 0) * sixBits(words.get(1), words.get(3), words.get(PLACE));
        }

        @Override
        public boolean hasMinimum() {
            return true;
        }

        @Override
        public float minimum(Registers<Integer> words) {
            return half(words.get(0), 1) * sixBits(words.get(2), words.get(3) >>> 4, words.get(PLACE));
        }

        /** The first four are the low bits of four bytes. The others have those bytes' top bits above a nibble. */
        private static int sixBits(int bytes, int nibbles, int place) {
            int later = (nibbles & 0x0F0F0F0F) | (bytes >>> 2 & 0x30303030);
            return Window.pick(place >> 2, bytes, later) >>> ((place & 3) * Byte.SIZE) & 63;
        }
    }

    /**
     * For each four runs, 64 bytes of nibbles, of which the first two runs have the low ones; then for each four, 32 bytes with
     * two more bits of each weight; a signed byte that scales each 16 weights; and a half that scales those.
     */
    record Q6K(Window window) implements BlockFormat {
        private static final int SCALES = 0;
        private static final int FACTOR = 1;
        private static final int PLACE = 2;

        /** Of the block. Its parts lie multiples of 16 bytes from there. */
        private static final int ADDRESS = 3;

        private static final int LOW = 4;

        public Q6K() {
            this(new Window(false));
        }

        @Override
        public BlockFormat widened() {
            return new Q6K(new Window(true));
        }

        @Override
        public int blockLength() {
            return 8 * RUN;
        }

        @Override
        public int blockBytes() {
            return 210;
        }

        @Override
        public int words() {
            return LOW + 2 * window.wordsFor(RUN);
        }

        @Override
        public void load(Words from, int run, Registers<Integer> words) {
            int address = (run >> 3) * (blockBytes() / Short.BYTES);
            int group = run >> 2 & 1;
            window.load(from, address + (2 * group + (run & 1)) * 16, RUN, words, LOW);
            window.load(from, address + (4 + group) * 16, RUN, words, LOW + window.wordsFor(RUN));
            words.set(SCALES, from.get((address + 96 + (run & 7)) >> 1));
            words.set(FACTOR, from.get((address + 104) >> 1));
            words.set(PLACE, run);
            words.set(ADDRESS, address);
        }

        @Override
        public int quad(Registers<Integer> words, int index) {
            int low = window.word(words, LOW, words.get(ADDRESS), 2 * index);
            int high = window.word(words, LOW + window.wordsFor(RUN), words.get(ADDRESS), 2 * index);
            int place = words.get(PLACE);
            return (low >>> ((place & 2) * 2) & 0x0F0F0F0F)
                    | (Integer.rotateLeft(high, 4 - (place & 3) * 2) & 0x30303030);
        }

        @Override
        public int scales() {
            return 2;
        }

        @Override
        public float scale(Registers<Integer> words, int part) {
            int isOdd = words.get(ADDRESS) & 1;
            int pair = words.get(SCALES) >>> (((words.get(PLACE) + isOdd) & 1) * Short.SIZE);
            return half(words.get(FACTOR), isOdd) * (byte) (pair >>> (part * Byte.SIZE));
        }

        @Override
        public int zero() {
            return 32;
        }
    }
}

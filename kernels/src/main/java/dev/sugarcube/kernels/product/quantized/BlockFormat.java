package dev.sugarcube.kernels.product.quantized;

import dev.sugarcube.ByteMath;
import dev.sugarcube.Unroll;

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
    void load(Words from, int run, int[] words);

    /** Four neighbouring bytes, as signed numbers. */
    int quad(int[] words, int index);

    /** How many parts of a run have a scale of their own. */
    default int scales() {
        return 1;
    }

    float scale(int[] words, int part);

    default int zero() {
        return 0;
    }

    default boolean hasMinimum() {
        return false;
    }

    default float minimum(int[] words) {
        return 0;
    }

    /** One weight, exactly as ggml gives it. */
    default float weight(int[] words, int index) {
        return weight(words, quad(words, index / Integer.BYTES), index);
    }

    default float weight(int[] words, int quad, int index) {
        // One instruction picks the byte and takes away the zero.
        int q = ByteMath.dot(quad, 1 << (index % Integer.BYTES * Byte.SIZE), -zero());
        float scale = scale(words, index / (RUN / scales()));
        return hasMinimum() ? Math.fma(scale, (float) q, -minimum(words)) : scale * q;
    }

    private static void loadRange(Words from, int first, int[] words, int at, int count) {
        for (@Unroll int i = 0; i < count; i++) {
            words[at + i] = from.get(first + i);
        }
    }

    /** The word that starts up to two pairs of bytes after the one at an index. */
    private static int shifted(int[] words, int index, int pairs) {
        long both = (long) words[index + 1] << Integer.SIZE | Integer.toUnsignedLong(words[index]);
        return (int) (both >>> (pairs * Short.SIZE));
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

        /** Those that the block touches, and whether it starts in the middle of the first. */
        @Override
        default int words() {
            return blockBytes() / Integer.BYTES + 2;
        }

        @Override
        default void load(Words from, int run, int[] words) {
            loadRange(from, (run * (blockBytes() / Short.BYTES)) >> 1, words, 0, words() - 1);
            words[words() - 1] = run & 1;
        }

        @Override
        default float scale(int[] words, int part) {
            return half(words[0], words[words() - 1]);
        }

        default int bytes(int[] words, int index) {
            return shifted(words, index, words[words() - 1] + 1);
        }
    }

    /** The low nibbles of 16 bytes, and then the high ones. */
    record Q4() implements Simple {
        @Override
        public int blockBytes() {
            return 18;
        }

        @Override
        public int quad(int[] words, int index) {
            return bytes(words, index % 4) >>> (index / 4 * 4) & 0x0F0F0F0F;
        }

        @Override
        public int zero() {
            return 8;
        }
    }

    record Q8() implements Simple {
        @Override
        public int blockBytes() {
            return 34;
        }

        @Override
        public int quad(int[] words, int index) {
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
        public void load(Words from, int run, int[] words) {
            int block = (run >> 3) * (blockBytes() / Integer.BYTES);
            loadRange(from, block, words, 0, HEAD);
            loadRange(from, block + (run >> 1 & 3) * QUADS + HEAD, words, HEAD, QUADS);
            words[PLACE] = run & 7;
        }

        @Override
        public int quad(int[] words, int index) {
            return words[HEAD + index] >>> ((words[PLACE] & 1) * 4) & 0x0F0F0F0F;
        }

        @Override
        public float scale(int[] words, int part) {
            return half(words[0], 0) * sixBits(words[1], words[3], words[PLACE]);
        }

        @Override
        public boolean hasMinimum() {
            return true;
        }

        @Override
        public float minimum(int[] words) {
            return half(words[0], 1) * sixBits(words[2], words[3] >>> 4, words[PLACE]);
        }

        /** The first four are the low bits of four bytes. The others have those bytes' top bits above a nibble. */
        private static int sixBits(int bytes, int nibbles, int place) {
            int later = (nibbles & 0x0F0F0F0F) | (bytes >>> 2 & 0x30303030);
            return (place < 4 ? bytes : later) >>> ((place & 3) * Byte.SIZE) & 63;
        }
    }

    /**
     * For each four runs, 64 bytes of nibbles, of which the first two runs have the low ones; then for each four, 32 bytes with
     * two more bits of each weight; a signed byte that scales each 16 weights; and a half that scales those.
     */
    record Q6K() implements BlockFormat {
        private static final int HIGH = QUADS + 1;
        private static final int SCALES = 2 * HIGH;
        private static final int FACTOR = SCALES + 1;
        private static final int PLACE = FACTOR + 1;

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
            return PLACE + 1;
        }

        @Override
        public void load(Words from, int run, int[] words) {
            int shorts = (run >> 3) * (blockBytes() / Short.BYTES);
            int group = run >> 2 & 1;
            loadRange(from, (shorts >> 1) + (2 * group + (run & 1)) * QUADS, words, 0, HIGH);
            loadRange(from, (shorts >> 1) + (4 + group) * QUADS, words, HIGH, HIGH);
            words[SCALES] = from.get((shorts + 96 + (run & 7)) >> 1);
            words[FACTOR] = from.get((shorts + 104) >> 1);
            words[PLACE] = run & 15;
        }

        @Override
        public int quad(int[] words, int index) {
            int place = words[PLACE];
            int low = shifted(words, index, place >> 3) >>> ((place & 2) * 2) & 0x0F0F0F0F;
            int high = shifted(words, HIGH + index, place >> 3) >>> ((place & 3) * 2) & 0x03030303;
            return low | high << 4;
        }

        @Override
        public int scales() {
            return 2;
        }

        @Override
        public float scale(int[] words, int part) {
            int isOdd = words[PLACE] >> 3;
            int pair = words[SCALES] >>> (((words[PLACE] + isOdd) & 1) * Short.SIZE);
            return half(words[FACTOR], isOdd) * (byte) (pair >>> (part * Byte.SIZE));
        }

        @Override
        public int zero() {
            return 32;
        }
    }
}

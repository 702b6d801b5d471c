package dev.sugarcube.kernels.attention;

import java.util.List;
import java.util.stream.Stream;

/**
 * The tiles of attention where copies pass through registers, as with Vulkan's cooperative matrices. A second stage gains nothing
 * there, and the registers hold the next keys and values too.
 */
final class CooperativeSizes {
    /** The best first. */
    private static final List<TensorCoreAttention> SIZES = List.of(
            new TensorCoreAttention(128, 64, 1, 128, false),
            new TensorCoreAttention(128, 64, 1, 256, false),
            new TensorCoreAttention(128, 32, 1, 256, false),
            new TensorCoreAttention(64, 64, 1, 128, false),
            new TensorCoreAttention(64, 32, 1, 128, false),
            new TensorCoreAttention(128, 16, 1, 256, false),
            new TensorCoreAttention(64, 16, 1, 128, false));

    private static final int FEWEST_KEYS = 16;

    /** What leaves an item enough registers for the rest of its work. */
    private static final int MAX_WORDS_PER_ITEM = 192;

    /** NVIDIA's driver gives a multiprocessor 64 KiB, which should hold the tiles of 256 items. */
    private static final int MAX_SHARED_BYTES_PER_ITEM = 192;

    private CooperativeSizes() {}

    static Stream<TensorCoreAttention> of(int keyFeatures, int valueFeatures) {
        return SIZES.stream().filter(size -> {
            int tileWords = size.keys() * (keyFeatures + valueFeatures) / 2;
            int words = size.queries() * (size.keys() + valueFeatures + keyFeatures / 2) + tileWords;
            boolean isLastResort = size.keys() == FEWEST_KEYS;
            return isLastResort
                    || (words <= MAX_WORDS_PER_ITEM * size.groupSize()
                            && tileWords * Integer.BYTES <= MAX_SHARED_BYTES_PER_ITEM * size.groupSize());
        });
    }
}

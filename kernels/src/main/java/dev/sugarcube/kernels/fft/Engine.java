package dev.sugarcube.kernels.fft;

/** Transforms lines that are short enough for one launch. */
interface Engine {
    /** Whether it takes a length whose prime factors are all small. */
    boolean takes(int length, boolean loadsAcross, boolean storesAcross, Extra extra);

    /** The longest lines that it reads well from columns. */
    int longestColumn();

    void run(Batch batch, Extra extra);

    default boolean takes(Batch batch, Extra extra) {
        return Factors.isSmooth(batch.length())
                && takes(batch.length(), batch.loadsAcross(), batch.storesAcross(), extra);
    }
}

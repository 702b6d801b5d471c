package dev.sugarcube.kernels.product;

/** How sums are cut into parts of one length, of which the last may be shorter. */
public record Parts(int count, int grains) {
    /** Parts start at multiples of this, which keeps them as aligned as the whole. */
    static final int GRAIN = 32;

    /** No shorter part repays its start and its partial sums. */
    private static final int MIN_GRAINS = 4;

    static Parts of(int depth, int wanted) {
        return of(depth, wanted, MIN_GRAINS * GRAIN);
    }

    /** Each part but the last is a multiple of the step, which is a power of two. */
    public static Parts of(int depth, int wanted, int step) {
        int unit = Math.max(step / GRAIN, 1);
        int all = Math.ceilDiv(depth, GRAIN);
        int grains = Math.ceilDiv(Math.max(Math.ceilDiv(all, Math.max(wanted, 1)), MIN_GRAINS), unit) * unit;
        return new Parts(Math.ceilDiv(all, grains), grains);
    }

    public int length() {
        return grains * GRAIN;
    }
}

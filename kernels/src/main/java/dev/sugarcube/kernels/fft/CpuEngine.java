package dev.sugarcube.kernels.fft;

import dev.sugarcube.kernels.common.Stretches;

/** A CPU's engine: each thread transforms one line at a time in its cache, in a kernel that is compiled for the length. */
record CpuEngine(Precision precision) implements Engine {
    /** Lines that lie side by side are read so many at once, to use whole lines of the cache. More would not fit one method. */
    private static final int LANES = 12;

    /** What a core's second-level cache holds with ease. */
    private static final int PANEL_POINTS = 16_384;

    /** Less work is not worth another thread. */
    private static final int MIN_POINTS = 4096;

    /** Each clears a panel. */
    private static final int STRETCHES_PER_THREAD = 4;

    @Override
    public boolean takes(int length, boolean loadsAcross, boolean storesAcross, Extra extra) {
        return length <= (loadsAcross || storesAcross ? longestColumn() : PANEL_POINTS);
    }

    @Override
    public int longestColumn() {
        return PANEL_POINTS / 4;
    }

    @Override
    public void run(Batch batch, Extra extra) {
        int length = batch.length();
        int lanes = batch.loadsAcross() || batch.storesAcross() ? Math.min(LANES, PANEL_POINTS / length) : 1;
        Stretches stretches = Stretches.atMost(
                STRETCHES_PER_THREAD * Stretches.threads(batch.on()),
                batch.lines(),
                Math.ceilDiv(MIN_POINTS, lanes * length) * lanes);
        CpuKernel.Shape shape =
                new CpuKernel.Shape(length, lanes, batch.loadsAcross(), batch.storesAcross(), passes(length, 1));
        batch.on()
                .forEach(
                        stretches.count(),
                        new CpuKernel(precision, shape, stretches, batch.source(), batch.sink(), extra));
    }

    /** The loop of a radix over 8 would be too long for one method. */
    private static CpuKernel.Pass passes(int rest, int apart) {
        int radix = rest % 8 == 0 && rest % 32 != 16 ? 8 : rest % 4 == 0 ? 4 : Factors.least(rest);
        return new CpuKernel.Pass(
                Butterfly.of(radix), apart, radix == rest ? null : passes(rest / radix, apart * radix));
    }
}

package dev.sugarcube.kernels.rows;

import dev.sugarcube.Comptime;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.rows.CpuRows.Panel;
import dev.sugarcube.kernels.rows.CpuRows.Summaries;
import dev.sugarcube.kernels.types.ElementType;

/**
 * Softmax on a CPU.
 *
 * @param bytes the size of an element
 */
record CpuSoftmax(@Comptime int bytes) implements CpuRows.Function {
    private static final int MAX = 0;
    private static final int SUM = 1;

    /** Its exponential rounds to a float of zero. */
    private static final double LOWEST = -128;

    private static final int SQUARINGS = 9;

    /** The series of {@code exp(x / 2^9)}, from its last term. */
    private static final double[] SERIES = {
        0x1p-63 / 5040, 0x1p-54 / 720, 0x1p-45 / 120, 0x1p-36 / 24, 0x1p-27 / 6, 0x1p-18 / 2, 0x1p-9, 1
    };

    /** Adding this rounds a double to an integer k, and leaves the exponent of {@code 2^(k + 600)} in the low bits of the sum. */
    private static final double ROUNDER = 0x1.8p52 + Double.MAX_EXPONENT + 600;

    private static final double LOG2_E = 0x1.71547652b82fep0;
    private static final double LN2 = 0x1.62e42fefa39efp-1;
    private static final double LN2_LOW = 0x1.abc9e3b39803fp-56;
    private static final int DOUBLE_TERMS = 13;

    static void along(Launcher on, Tensor<?> in, Tensor<?> out, int axis) {
        CpuRows.map(on, new CpuSoftmax(ElementType.of(in.array()).bytes()), in, out, axis);
    }

    @Override
    public void apply(Panel panel) {
        for (int line = 0; line < panel.lines(); line++) {
            double max = panel.max(line, x -> x);
            panel.map(line, x -> x - max);
        }
        exponentiate(panel);
        for (int line = 0; line < panel.lines(); line++) {
            double scale = 1 / panel.sum(line, x -> x);
            panel.map(line, x -> x * scale);
        }
    }

    @Override
    public int summaryLength() {
        return 2;
    }

    /** Halves would be rounded twice. */
    @Override
    public boolean resumes() {
        return bytes >= Float.BYTES;
    }

    @Override
    public void summarize(Panel panel, Summaries summaries) {
        for (int line = 0; line < panel.lines(); line++) {
            summaries.set(panel.firstLine() + line, panel.part(), MAX, panel.max(line, x -> x));
        }
        weigh(panel, summaries);
        for (int line = 0; line < panel.lines(); line++) {
            summaries.set(panel.firstLine() + line, panel.part(), SUM, panel.sum(line, x -> x));
        }
    }

    @Override
    public void merge(Summaries summaries, int line) {
        double max = Double.NEGATIVE_INFINITY;
        for (int part = 0; part < summaries.whole(); part++) {
            max = Math.max(max, summaries.get(line, part, MAX));
        }
        double sum = 0;
        for (int part = 0; part < summaries.whole(); part++) {
            sum += summaries.get(line, part, SUM) * Math.exp(summaries.get(line, part, MAX) - max);
        }
        summaries.set(line, summaries.whole(), MAX, max);
        summaries.set(line, summaries.whole(), SUM, sum);
    }

    @Override
    public void finish(Panel panel, Summaries summaries) {
        if (!resumes()) {
            weigh(panel, summaries);
        }
        for (int line = 0; line < panel.lines(); line++) {
            int number = panel.firstLine() + line;
            double lag = summaries.get(number, panel.part(), MAX) - summaries.get(number, summaries.whole(), MAX);
            double scale = Math.exp(lag) / summaries.get(number, summaries.whole(), SUM);
            panel.map(line, x -> x * scale);
        }
    }

    private void weigh(Panel panel, Summaries summaries) {
        for (int line = 0; line < panel.lines(); line++) {
            // A part that is all masked must not become NaNs.
            double max = Math.max(summaries.get(panel.firstLine() + line, panel.part(), MAX), -Double.MAX_VALUE);
            panel.map(line, x -> x - max);
        }
        exponentiate(panel);
    }

    /**
     * Takes no positive number. HotSpot vectorises no loop that works on a float's exponent, but this one it does. It is within
     * 2^-24 of each result that a float can hold.
     */
    private void exponentiate(Panel panel) {
        if (bytes == Double.BYTES) {
            panel.map(CpuSoftmax::exp);
            return;
        }
        panel.map(x -> {
            double limited = Math.max(x, LOWEST);
            double power = SERIES[0];
            for (@Unroll int term = 1; term < SERIES.length; term++) {
                power = Math.fma(power, limited, SERIES[term]);
            }
            for (@Unroll int i = 0; i < SQUARINGS; i++) {
                power *= power;
            }
            return power;
        });
    }

    /** For no positive number, and within an ulp. Unlike {@code Math.exp}, it runs in the device's vector code. */
    private static double exp(double x) {
        double limited = Math.max(x, -800);
        double rounded = Math.fma(limited, LOG2_E, ROUNDER);
        double k = rounded - ROUNDER;
        double rest = Math.fma(k, -LN2_LOW, Math.fma(k, -LN2, limited));
        double series = inverseFactorial(DOUBLE_TERMS);
        for (@Unroll int term = DOUBLE_TERMS - 1; term >= 0; term--) {
            series = Math.fma(series, rest, inverseFactorial(term));
        }
        return series
                * Double.longBitsToDouble(Double.doubleToRawLongBits(rounded) << (Double.PRECISION - 1))
                * 0x1p-600;
    }

    private static double inverseFactorial(int n) {
        double factorial = 1;
        for (@Unroll int i = 2; i <= n; i++) {
            factorial *= i;
        }
        return 1 / factorial;
    }
}

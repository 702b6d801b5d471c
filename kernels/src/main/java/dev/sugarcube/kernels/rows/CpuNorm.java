package dev.sugarcube.kernels.rows;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.rows.CpuRows.Panel;
import dev.sugarcube.kernels.rows.CpuRows.Summaries;
import dev.sugarcube.kernels.types.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * The norms on a CPU, computed in doubles. No square of a float overflows or underflows there.
 *
 * @param rescales whether either tensor has doubles. The values are then first scaled by a power of two that brings them near 1
 */
record CpuNorm(
        @Nullable DeviceArray weight,
        @Nullable DeviceArray bias,
        double epsilon,
        @Comptime boolean centres,
        @Comptime boolean rescales)
        implements CpuRows.Function {
    /**
     * Of some values times the unit. The mean is measured from one of them, the origin. For doubles it is never added
     * to that, or its rounding would pass for a spread.
     *
     * @param squares the sum of the squares of the deviations
     */
    private record Moments(double unit, double origin, double mean, double squares) {
        static final int LENGTH = 4;

        static Moments read(Summaries summaries, int line, int part) {
            return new Moments(
                    summaries.get(line, part, 0),
                    summaries.get(line, part, 1),
                    summaries.get(line, part, 2),
                    summaries.get(line, part, 3));
        }

        void write(Summaries summaries, int line, int part) {
            summaries.set(line, part, 0, unit);
            summaries.set(line, part, 1, origin);
            summaries.set(line, part, 2, mean);
            summaries.set(line, part, 3, squares);
        }

        Moments inUnit(double smaller) {
            double ratio = smaller / unit;
            return new Moments(smaller, origin * ratio, mean * ratio, squares * ratio * ratio);
        }
    }

    private record Sums(double values, double squares) {
        static Sums of(double value) {
            return new Sums(value, value * value);
        }

        Sums plus(Sums other) {
            return new Sums(values + other.values, squares + other.squares);
        }
    }

    static void normalize(
            Launcher on,
            Tensor<?> in,
            @Nullable DeviceArray weight,
            @Nullable DeviceArray bias,
            Tensor<?> out,
            double epsilon,
            boolean centres) {
        CpuNorm norm = new CpuNorm(
                weight,
                bias,
                epsilon,
                centres,
                in.array() instanceof DoubleArray || out.array() instanceof DoubleArray);
        CpuRows.map(on, norm, in, out, in.layout().rank() - 1);
    }

    @Override
    public void apply(Panel panel) {
        for (int line = 0; line < panel.lines(); line++) {
            normalize(panel, line, measure(panel, line), panel.length().get());
        }
    }

    @Override
    public int summaryLength() {
        return Moments.LENGTH;
    }

    @Override
    public boolean resumes() {
        return false;
    }

    @Override
    public void summarize(Panel panel, Summaries summaries) {
        for (int line = 0; line < panel.lines(); line++) {
            measure(panel, line).write(summaries, panel.firstLine() + line, panel.part());
        }
    }

    @Override
    public void merge(Summaries summaries, int line) {
        double unit = Double.POSITIVE_INFINITY;
        for (int part = 0; part < summaries.whole(); part++) {
            unit = Math.min(unit, Moments.read(summaries, line, part).unit);
        }
        double origin = Moments.read(summaries, line, 0).inUnit(unit).origin;
        double sum = 0;
        for (int part = 0; part < summaries.whole(); part++) {
            Moments own = Moments.read(summaries, line, part).inUnit(unit);
            sum += summaries.parts().length(part) * (own.origin - origin + own.mean);
        }
        double mean = sum / summaries.parts().length();
        double squares = 0;
        for (int part = 0; part < summaries.whole(); part++) {
            Moments own = Moments.read(summaries, line, part).inUnit(unit);
            double distance = own.origin - origin + own.mean - mean;
            squares += own.squares + summaries.parts().length(part) * distance * distance;
        }
        new Moments(unit, origin, mean, squares).write(summaries, line, summaries.whole());
    }

    @Override
    public void finish(Panel panel, Summaries summaries) {
        for (int line = 0; line < panel.lines(); line++) {
            Moments moments = Moments.read(summaries, panel.firstLine() + line, summaries.whole());
            normalize(panel, line, moments, summaries.parts().length());
        }
    }

    private Moments measure(Panel panel, int line) {
        double unit = rescales ? unitOf(panel, line) : 1;
        double origin = centres ? scaled(panel.cells()[panel.start(line)], unit) : 0;
        double share = 1.0 / panel.length().get();
        if (centres && !rescales) {
            // The origin is one of the values, so this cancels at most the bits of the length, which doubles have to
            // spare.
            Sums sums = panel.fold(line, Sums.of(0), Sums::plus, x -> Sums.of(x - origin));
            double mean = sums.values * share;
            return new Moments(unit, origin, mean, sums.squares - mean * sums.values);
        }
        double mean = centres ? panel.sum(line, x -> scaled(x, unit) - origin) * share : 0;
        Moments located = new Moments(unit, origin, mean, 0);
        return new Moments(unit, origin, mean, panel.sum(line, x -> deviation(x, located) * deviation(x, located)));
    }

    /** Neither a value nor the root of epsilon is then over 4. */
    private double unitOf(Panel panel, int line) {
        double largest = panel.max(line, Math::abs);
        return ElementType.doubles().powerOfTwo(-Math.getExponent(Math.max(largest, Math.sqrt(epsilon))));
    }

    private double scaled(double x, double unit) {
        return rescales ? x * unit : x;
    }

    private double deviation(double x, Moments moments) {
        if (!centres) {
            return scaled(x, moments.unit);
        }
        return rescales ? x * moments.unit - moments.origin - moments.mean : x - (moments.origin + moments.mean);
    }

    private void normalize(Panel panel, int line, Moments moments, int wholeLength) {
        // An epsilon that the unit takes to zero is lost in any variance but zero, and need only stay positive.
        double floor = rescales
                ? Math.max(epsilon * moments.unit * moments.unit, Math.min(epsilon, Double.MIN_NORMAL))
                : epsilon;
        double scale = 1 / Math.sqrt(moments.squares * (1.0 / wholeLength) + floor);
        double[] cells = panel.cells();
        int start = panel.start(line);
        for (int i = 0; i < panel.length().get(); i++) {
            double x = deviation(cells[start + i], moments) * scale;
            x = weight == null ? x : x * ElementType.doubles().load(weight, panel.position() + i);
            cells[start + i] = bias == null ? x : x + ElementType.doubles().load(bias, panel.position() + i);
        }
    }
}

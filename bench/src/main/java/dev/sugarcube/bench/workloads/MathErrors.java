package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Measures the largest error of each of {@link Elementary}'s functions on each device, in ulp of its true value. */
public final class MathErrors {
    public static final String COMMAND = "math";
    public static final int SAMPLES = 1 << 17;

    private static final int FLOAT_FRACTION_BITS = 23;
    private static final int DOUBLE_FRACTION_BITS = 52;

    /** A function's arguments, and its true value for each pair. */
    @SuppressWarnings("ArrayRecordComponent") // Kernels take these arrays.
    private record Trial(double[] xs, double[] ys, Precise[] truths) {
        static Trial of(Elementary function, int samples, boolean floats) {
            var random = new SplittableRandom(1);
            double[] xs = arguments(function.first(), samples, floats, random);
            double[] ys = arguments(function.second(), samples, floats, random);
            Precise[] truths = new Precise[samples];
            // The JVM's own result has 29 bits more than a float needs.
            Arrays.parallelSetAll(
                    truths,
                    i -> floats
                            ? Precise.of(function.formula().applyAsDouble(xs[i], ys[i]))
                            : function.truth().apply(Precise.of(xs[i]), Precise.of(ys[i])));
            return new Trial(xs, ys, truths);
        }

        private static double[] arguments(
                Elementary.Range range, int samples, boolean floats, SplittableRandom random) {
            return DoubleStream.generate(() -> range.sample(random))
                    .map(value -> floats ? (float) value : value)
                    .limit(samples)
                    .toArray();
        }

        /** A NaN among the results gives NaN. */
        double largestError(IntToDoubleFunction results, int fractionBits) {
            double largest = 0;
            for (int i = 0; i < truths.length; i++) {
                double error =
                        Precise.of(results.applyAsDouble(i)).minus(truths[i]).high();
                largest = Math.max(
                        largest, Math.abs(Math.scalb(error, fractionBits - Math.getExponent(truths[i].high()))));
            }
            return largest;
        }
    }

    private MathErrors() {}

    /** The headings, then a line for each function. */
    public static List<List<String>> measure(List<DeviceInfo> infos, int samples) {
        List<Device> devices =
                infos.stream().map(info -> Sugarcube.open(info.id())).toList();
        try {
            List<String> headings = new ArrayList<>(List.of("Function", "Arguments"));
            infos.forEach(info -> headings.add("float, " + info.id()));
            infos.forEach(info -> headings.add("double, " + info.id()));
            // A GPU's driver takes longer to compile these kernels than to run them, and compiles several at once.
            Stream<List<String>> lines =
                    Elementary.ALL.parallelStream().map(function -> line(function, devices, samples));
            return Stream.concat(Stream.of(headings), lines).toList();
        } finally {
            devices.forEach(Device::close);
        }
    }

    private static List<String> line(Elementary function, List<Device> devices, int samples) {
        List<String> cells = new ArrayList<>(List.of("`" + function.name() + "`", function.arguments()));
        Trial floats = Trial.of(function, samples, true);
        Trial doubles = Trial.of(function, samples, false);
        devices.forEach(device -> cells.add(format(onFloats(device, function.formula(), floats))));
        devices.forEach(device -> cells.add(
                device.info().features().contains(DeviceFeature.DOUBLE)
                        ? format(onDoubles(device, function.formula(), doubles))
                        : "-"));
        return cells;
    }

    private static double onFloats(Device device, Elementary.Formula formula, Trial trial) {
        float[] xs = narrowed(trial.xs());
        float[] ys = narrowed(trial.ys());
        float[] out = new float[xs.length];
        device.forEach(out.length, i -> out[i] = (float) formula.applyAsDouble(xs[i], ys[i]));
        return trial.largestError(i -> out[i], FLOAT_FRACTION_BITS);
    }

    private static double onDoubles(Device device, Elementary.Formula formula, Trial trial) {
        double[] xs = trial.xs();
        double[] ys = trial.ys();
        double[] out = new double[xs.length];
        device.forEach(out.length, i -> out[i] = formula.applyAsDouble(xs[i], ys[i]));
        return trial.largestError(i -> out[i], DOUBLE_FRACTION_BITS);
    }

    private static float[] narrowed(double[] values) {
        float[] floats = new float[values.length];
        for (int i = 0; i < values.length; i++) {
            floats[i] = (float) values[i];
        }
        return floats;
    }

    private static String format(double ulps) {
        return String.format(Locale.ROOT, "%.2f", ulps);
    }
}

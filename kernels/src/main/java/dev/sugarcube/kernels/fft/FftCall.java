package dev.sugarcube.kernels.fft;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.fft.Request.Kind;
import java.util.Arrays;

/**
 * Transforms a tensor one axis after another. An inverse is the conjugate of the forward transform of the conjugate, so both
 * share their kernels.
 */
public final class FftCall {
    private final Kind kind;
    private final Precision precision;
    private final Transforms transforms;
    private final int[] axes;
    private final int[] lengths;
    private final double scale;

    private FftCall(Kind kind, FftArguments arguments, Request request, DeviceInfo info, Scratch scratch) {
        this.kind = kind;
        precision = Precision.of(arguments.out().array(), info);
        Engine engine = info.runsInJvm() ? new CpuEngine(precision) : new GroupEngine(info, precision);
        transforms = new Transforms(new FourStep(precision, engine, new Workspace(scratch, precision)));
        axes = arguments.axes();
        lengths = arguments.lengths();
        double points = Arrays.stream(lengths).asDoubleStream().reduce(1, (a, b) -> a * Math.max(b, 1));
        scale = 1 / Math.pow(points, kind.isInverse() ? 1 - request.forwardShare() : request.forwardShare());
    }

    public static void run(Launcher on, Kind kind, Tensor<?> in, Tensor<?> out, Request request) {
        Tensor<?> read = Arguments.apart(in, out);
        Tensor<?> written = Arguments.apart(out, in);
        FftArguments arguments = FftArguments.check(on, kind, read, written, request);
        if (out.layout().elementCount() == 0) {
            return;
        }
        // A user's lambda keeps its checks.
        Launcher launcher = request.load() == null && request.store() == null ? on.unchecked() : on;
        try (Scratch scratch = new Scratch(on)) {
            Signal source = arguments.in();
            if (read.array().overlaps(written.array()) && !isInPlace(read, written, source, arguments.out())) {
                source = new Signal(scratch.copyOf(on, read.array()), source.points(), source.gap(), source.mapped());
            }
            new FftCall(kind, arguments, request, on.device().info(), scratch)
                    .run(launcher, source, arguments.out(), launcher.overwriting(written), scratch);
        }
    }

    /** Whether each point is written where it was read. */
    private static boolean isInPlace(Tensor<?> in, Tensor<?> out, Signal source, Signal target) {
        return in.layout().equals(out.layout())
                && source.points().equals(target.points())
                && in.array().slice(0, 1).overlaps(out.array().slice(0, 1));
    }

    /** @param overwriting for the first launch that writes the output, which vouches for those after it */
    private void run(Launcher on, Signal in, Signal out, Launcher overwriting, Scratch scratch) {
        int last = axes.length - 1;
        Signal source = in;
        for (int i = 0; i <= last; i++) {
            source = source.cut(axes[i], kind == Kind.INVERSE_REAL && i == last ? lengths[i] / 2 + 1 : lengths[i]);
        }
        if (source.points().elementCount() == 0) {
            storeZeros(overwriting, out.permuted(out.order(axes[last])));
            return;
        }
        boolean worksInOut = last == 0 || out.gap() != null;
        Signal between = worksInOut ? out.plain() : spectrum(out, scratch);
        for (int step = 0; step <= last; step++) {
            int which = kind == Kind.INVERSE_REAL ? step : last - step;
            Signal target = step == last ? out : between;
            for (int axis : axes) {
                // Lines of padding would give zeros, which the later axes add themselves.
                target = axis == axes[which] ? target : target.cut(axis, source.size(axis));
            }
            transform(step == (worksInOut ? 0 : last) ? overwriting : on, source, target, which, step);
            source = target;
        }
    }

    /** A temporary for the complex points between the axes, where the output is real. */
    private Signal spectrum(Signal out, Scratch scratch) {
        int[] shape = Arrays.copyOf(out.shape(), out.points().rank() + 1);
        shape[shape.length - 1] = 2;
        if (kind == Kind.INVERSE_REAL) {
            shape[axes[axes.length - 1]] = lengths[axes.length - 1] / 2 + 1;
        }
        Layout layout = Layout.of(shape);
        DeviceArray array = scratch.like(out.array(), layout.elementCount());
        return Signal.of(Tensor.of(array, layout), true);
    }

    private void transform(Launcher on, Signal in, Signal out, int which, int step) {
        int axis = axes[which];
        int[] order = in.order(axis);
        order = in.permuted(order).isAcross() ? order : out.order(axis);
        Signal from = in.permuted(order);
        Signal to = out.permuted(order);

        int sign = kind.isInverse() ? -1 : 1;
        boolean isReal = kind.isReal() && which == axes.length - 1;
        int wanted = isReal && kind.isInverse() ? lengths[which] / 2 + 1 : lengths[which];
        Source source = from.source(precision, step == 0 ? sign : 1);
        Point factors = step == axes.length - 1
                ? precision.of(scale, isReal && kind.isInverse() ? scale : sign * scale)
                : precision.both(1);
        Batch batch = new Batch(
                on,
                out.points().elementCount() / out.size(axis),
                lengths[which],
                in.size(axis) < wanted ? padded(precision, source, in.size(axis)) : source,
                from.isAcross(),
                to.sink(precision, factors),
                to.isAcross(),
                isReal || out.gap() == null || out.array().overlaps(in.array()) ? null : to.room(precision));
        if (!isReal) {
            transforms.run(batch);
        } else if (kind.isInverse()) {
            new Reals(precision, transforms).fromSpectrum(batch);
        } else {
            new Reals(precision, transforms).toSpectrum(batch);
        }
    }

    private static Source padded(Precision precision, Source source, int length) {
        return number -> Source.padded(precision, length, source.line(number));
    }

    /** The transform of no points. The output's last axis is a transformed one, as a line belongs to one batch. */
    private void storeZeros(Launcher on, Signal out) {
        Sink sink = out.sink(precision, precision.both(1));
        Point zero = precision.zero();
        int length = out.size(out.points().rank() - 1);
        on.forEach(
                length,
                out.points().elementCount() / length,
                (k, line) -> sink.line(line).set(Position.of(k), zero));
    }
}

package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Finish;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/**
 * The gradient of the input, as convolutions of the output's gradient. With a stride, the input's positions fall into phases by
 * their remainders. Only some taps reach each phase, so each is a convolution of its own, and no zeros are multiplied.
 */
final class InputGradient {
    /** The positions of one axis from a first one on, a stride apart, and the taps that reach them. */
    private record Phase(int first, int count, int firstTap, int tapStep, Slide slide) {}

    private InputGradient() {}

    static <T extends Number> void run(Launcher on, Layer<T> layer) {
        PerAxis<List<Phase>> phases =
                PerAxis.of(layer.slides().count(), axis -> phases(layer.slides().get(axis), size(layer, axis)));
        boolean hasGaps = false;
        for (int axis = 0; axis < phases.count(); axis++) {
            hasGaps |= phases.get(axis).stream().mapToInt(Phase::count).sum() < size(layer, axis);
        }
        if (hasGaps) {
            Sweep.clear(on.overwriting(layer.in()), layer.type(), layer.in(), new Finish.Unchanged<>());
        }
        try (Scratch scratch = new Scratch(on)) {
            Tensor<?> turned = new Repacking<>(on, layer.type(), scratch).turned(layer.weights(), layer.groups());
            runFrom(on, layer, phases, List.of(), layer.in(), turned);
        }
    }

    private static int size(Layer<?> layer, int axis) {
        return layer.in().layout().size(Images.FIRST_AXIS + axis);
    }

    /** Those that some tap reaches. */
    private static List<Phase> phases(Slide slide, int size) {
        int stride = slide.stride();
        int common = BigInteger.valueOf(stride)
                .gcd(BigInteger.valueOf(slide.dilation()))
                .intValue();
        int tapStep = stride / common;
        List<Phase> phases = new ArrayList<>();
        for (int tap = 0; tap < Math.min(slide.taps(), tapStep); tap++) {
            int reached = slide.origin() + tap * slide.dilation();
            int first = Math.floorMod(reached, stride);
            if (first < size) {
                int taps = Math.ceilDiv(slide.taps() - tap, tapStep);
                int dilation = slide.dilation() / common;
                // Later taps reach a position from earlier windows, so they are taken in reverse.
                Slide backwards = new Slide(taps, 1, dilation, -Math.floorDiv(reached, stride) - (taps - 1) * dilation);
                int lastTap = tap + (taps - 1) * tapStep;
                phases.add(new Phase(first, Math.ceilDiv(size - first, stride), lastTap, -tapStep, backwards));
            }
        }
        return phases;
    }

    /** Runs each combination of the phases of the axes that have no slide yet. */
    private static <T extends Number> void runFrom(
            Launcher on,
            Layer<T> layer,
            PerAxis<List<Phase>> phases,
            List<Slide> slides,
            Tensor<?> target,
            Tensor<?> weights) {
        int axis = slides.size();
        if (axis == phases.count()) {
            PerAxis<Slide> all = PerAxis.of(axis, slides::get);
            Layer<T> phase = new Layer<>(layer.type(), layer.out(), weights, target, all, layer.groups());
            ConvolutionPlan.forward(on, phase, new Finish.Unchanged<>());
            return;
        }
        int along = Images.FIRST_AXIS + axis;
        for (Phase phase : phases.get(axis)) {
            List<Slide> more = new ArrayList<>(slides);
            more.add(phase.slide());
            runFrom(
                    on,
                    layer,
                    phases,
                    more,
                    Views.sampled(
                            target,
                            along,
                            phase.first(),
                            layer.slides().get(axis).stride(),
                            phase.count()),
                    Views.sampled(
                            weights,
                            along,
                            phase.firstTap(),
                            phase.tapStep(),
                            phase.slide().taps()));
        }
    }
}

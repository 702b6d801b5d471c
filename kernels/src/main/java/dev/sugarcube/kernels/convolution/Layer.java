package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.types.RealType;
import java.util.stream.IntStream;

/**
 * A convolution whose shapes fit. A call computes one of the three tensors from the others; for a gradient, that one and
 * {@code out} hold gradients.
 *
 * @param weights with the axes {@code [filter, channel in its group, taps...]}. A filter makes one channel of the output.
 */
record Layer<T extends Number>(
        RealType<T> type, Tensor<?> in, Tensor<?> weights, Tensor<?> out, PerAxis<Slide> slides, int groups) {
    Layer<T> withIn(Tensor<?> other) {
        return new Layer<>(type, other, weights, out, slides, groups);
    }

    Layer<T> withWeights(Tensor<?> other) {
        return new Layer<>(type, in, other, out, slides, groups);
    }

    Layer<T> withOut(Tensor<?> other) {
        return new Layer<>(type, in, weights, other, slides, groups);
    }

    /** The same, but along each axis whose windows have one tap and meet no padding, the input has only what they read. */
    Layer<T> withoutGaps() {
        Tensor<?> read = in;
        Slide[] rest = new Slide[slides.count()];
        for (int axis = 0; axis < rest.length; axis++) {
            Slide slide = slides.get(axis);
            int along = Images.FIRST_AXIS + axis;
            int count = out.layout().size(along);
            rest[axis] = slide;
            if (slide.taps() == 1
                    && slide.origin() >= 0
                    && slide.start(count - 1) < in.layout().size(along)) {
                read = Views.sampled(read, along, slide.origin(), slide.stride(), count);
                rest[axis] = Slide.POINTWISE;
            }
        }
        return new Layer<>(type, read, weights, out, PerAxis.of(rest.length, axis -> rest[axis]), groups);
    }

    /** Whether each window is the one pixel at its own position. */
    boolean isPointwise() {
        return IntStream.range(0, slides.count())
                .allMatch(axis -> slides.get(axis).equals(Slide.POINTWISE)
                        && in.layout().size(Images.FIRST_AXIS + axis)
                                == out.layout().size(Images.FIRST_AXIS + axis));
    }

    int groupChannels() {
        return in.layout().size(1) / groups;
    }

    /** Of each sum of the output. */
    int terms() {
        return taps().count().value() * groupChannels();
    }

    int groupFilters() {
        return weights.layout().size(0) / groups;
    }

    Box taps() {
        return Box.of(weights.layout());
    }

    /** The positions of one image of the output. */
    Box windows() {
        return Box.of(out.layout());
    }

    /** The windows of all images. */
    int windowCount() {
        return out.layout().elementCount() / out.layout().size(1);
    }
}

package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Layout;
import dev.sugarcube.kernels.common.Arguments;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * The options that convolution and pooling share. Each list has a number for each spatial axis, or one for all.
 *
 * @param before the padding at the start of an axis
 * @param roundsUp whether a last window may reach beyond the padding, as long as it starts before that
 */
public record Sliding(
        List<Integer> strides, List<Integer> before, List<Integer> after, List<Integer> dilations, boolean roundsUp) {
    public static final Sliding DEFAULT = new Sliding(List.of(1), List.of(0), List.of(0), List.of(1), false);

    public Sliding withStride(Arguments call, int... values) {
        return new Sliding(numbers(call, "stride", 1, values), before, after, dilations, roundsUp);
    }

    public Sliding withPadding(Arguments call, int[] atStart, int[] atEnd) {
        return new Sliding(
                strides, numbers(call, "padding", 0, atStart), numbers(call, "padding", 0, atEnd), dilations, roundsUp);
    }

    public Sliding withDilation(Arguments call, int... values) {
        return new Sliding(strides, before, after, numbers(call, "dilation", 1, values), roundsUp);
    }

    public Sliding roundingUp() {
        return new Sliding(strides, before, after, dilations, true);
    }

    public static List<Integer> numbers(Arguments call, String name, int least, int... values) {
        if (values.length < 1
                || values.length > PerAxis.MAX_COUNT
                || Arrays.stream(values).anyMatch(value -> value < least)) {
            throw call.refusal(
                    "the " + name + " is " + Arrays.toString(values),
                    "pass a number from " + least + " up for each spatial axis, or one for all");
        }
        return Arrays.stream(values).boxed().toList();
    }

    static int along(List<Integer> numbers, int axis) {
        return numbers.get(numbers.size() == 1 ? 0 : axis);
    }

    static void requireEachAxis(Arguments call, String name, List<Integer> numbers, int rank) {
        if (numbers.size() != 1 && numbers.size() != rank) {
            throw call.refusal(
                    "the " + name + " is " + numbers + ", but the tensors have " + rank + " spatial "
                            + (rank == 1 ? "axis" : "axes"),
                    "pass a number for each axis after the images and the channels, or one for all");
        }
    }

    PerAxis<Slide> slides(Arguments call, int rank, IntUnaryOperator taps) {
        requireEachAxis(call, "stride", strides, rank);
        requireEachAxis(call, "padding", before, rank);
        requireEachAxis(call, "padding", after, rank);
        requireEachAxis(call, "dilation", dilations, rank);
        return PerAxis.of(
                rank,
                axis -> new Slide(
                        taps.applyAsInt(axis), along(strides, axis), along(dilations, axis), -along(before, axis)));
    }

    /** An axis that is too short for one window gets the size zero. */
    int[] outputShape(Arguments call, Layout in, int channels, PerAxis<Slide> slides) {
        int[] shape = new int[in.rank()];
        shape[0] = in.size(0);
        shape[1] = channels;
        for (int axis = 0; axis < slides.count(); axis++) {
            Slide slide = slides.get(axis);
            long toEnd = (long) in.size(Images.FIRST_AXIS + axis) - slide.origin();
            long padded = toEnd + along(after, axis);
            if (padded > Integer.MAX_VALUE) {
                throw call.refusal(
                        "the padding makes an axis of " + padded + " elements", "keep it below 2^31 elements");
            }
            long room = padded - span(slide) + (roundsUp ? slide.stride() - 1 : 0);
            long last = Math.floorDiv(room, slide.stride());
            boolean startsInPadding = roundsUp && last * slide.stride() >= toEnd;
            shape[Images.FIRST_AXIS + axis] = (int) Math.max(startsInPadding ? last : last + 1, 0);
        }
        return shape;
    }

    /** From a window's first tap to its last. */
    static long span(Slide slide) {
        return (slide.taps() - 1L) * slide.dilation() + 1;
    }

    @Override
    public String toString() {
        return "stride " + strides + ", padding " + before + (after.equals(before) ? "" : " and " + after)
                + ", dilation " + dilations + (roundsUp ? ", ceil mode" : "");
    }
}

package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.Comptime;
import dev.sugarcube.Layout;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.TiledMatrix.Slide;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.abi.TensorMap;
import java.util.List;
import java.util.function.ToIntFunction;

/**
 * The windows over a batch of images, as {@link TiledMatrix#unfolded} lays them out. The stride of an axis of size one is a
 * run's length.
 *
 * @param end one past the greatest index of an element
 * @param channels of all groups
 * @param run the elements of a chunk
 * @param widestBox how many channels the tensor copy engine may take at once; zero if it cannot walk these windows
 */
public record Unfolding(
        int rows,
        int columns,
        int offset,
        int end,
        int images,
        int imageStride,
        int channels,
        Divisor groupChannels,
        @Comptime int rank,
        Axis x,
        Axis y,
        Axis z,
        @Comptime int run,
        @Comptime int widestBox)
        implements TiledMatrix.Indices {
    public static final int MAX_RANK = 3;

    private static final int WIDEST_BOX_RUNS = 8;

    /** Divides by a product and a shift, after Granlund and Montgomery. Dividends must not be negative. */
    public record Divisor(int value, int factor, int shift) {
        static Divisor of(int number) {
            int value = Math.max(number, 1);
            int shift = 2 * Integer.SIZE - 1 - Integer.numberOfLeadingZeros(value - 1);
            return new Divisor(value, (int) ((1L << shift) / value + 1), shift);
        }

        int quotient(int dividend) {
            return (int) ((Integer.toUnsignedLong(dividend) * Integer.toUnsignedLong(factor)) >>> shift);
        }
    }

    /**
     * A spatial axis.
     *
     * @param step the distance between windows
     * @param upper how far the last window starts after the last element
     */
    public record Axis(
            int size, int stride, Divisor windows, Divisor taps, int step, int dilation, int origin, int upper) {}

    /** A row or a column, taken apart: an image or a channel of a group, and a distance along each axis, from the last. */
    @SuppressWarnings("ArrayRecordComponent") // It exists only in a kernel's registers.
    public record Position(int plane, int[] distances) {}

    public static Unfolding of(Layout layout, int groups, List<Slide> slides, int run) {
        int rank = slides.size();
        requireRuns(layout, groups, rank, run);
        Axis[] axes = new Axis[MAX_RANK];
        int channels = layout.size(rank + 1);
        boolean suitsEngine = layout.elementCount() > 0 && strideOf(layout, 0, run) > 0;
        for (int i = 0; i < MAX_RANK; i++) {
            int axis = Math.max(rank - i, 1);
            Slide slide = slides.get(axis - 1);
            int step = slide.windows() > 1 ? slide.stride() : 1;
            long upper = slide.origin() + (slide.windows() - 1L) * step - (layout.size(axis) - 1);
            if ((long) layout.size(axis) - slide.origin() > Integer.MAX_VALUE) {
                throw new IllegalArgumentException("An origin of " + slide.origin() + " is too far from the end of its"
                        + " axis.\nFix: keep that distance below 2^31.");
            }
            axes[i] = new Axis(
                    layout.size(axis),
                    strideOf(layout, axis, run),
                    Divisor.of(slide.windows()),
                    Divisor.of(slide.taps()),
                    step,
                    slide.dilation(),
                    slide.origin(),
                    (int) upper);
            suitsEngine &= axes[i].stride() > 0
                    && slide.windows() > 0
                    && TensorMap.canWalk(rank, slide.origin(), upper, step, (slide.taps() - 1L) * slide.dilation());
        }
        return new Unfolding(
                product(layout.size(0), slides, Slide::windows),
                product(channels / groups, slides, Slide::taps),
                layout.offset(),
                layout.requiredLength(),
                layout.size(0),
                strideOf(layout, 0, run),
                channels,
                Divisor.of(channels / groups),
                rank,
                axes[0],
                axes[1],
                axes[2],
                run,
                suitsEngine ? Integer.lowestOneBit(channels / groups | WIDEST_BOX_RUNS * run) : 0);
    }

    private static void requireRuns(Layout layout, int groups, int rank, int run) {
        if (rank < 1 || rank > MAX_RANK || layout.rank() != rank + 2) {
            throw new IllegalArgumentException(
                    "Images of " + layout + " cannot be unfolded along " + rank + " axes.\nFix:"
                            + " give one to three slides, and a tensor with an axis of images before theirs and one of channels after.");
        }
        int distances = layout.offset();
        for (int axis = 0; axis <= rank; axis++) {
            distances |= strideOf(layout, axis, run);
        }
        boolean hasRuns = layout.elementCount() == 0 || (layout.stride(rank + 1) == 1 && distances % run == 0);
        if (groups < 1 || layout.size(rank + 1) % ((long) groups * run) != 0 || !hasRuns) {
            throw new IllegalArgumentException(
                    "Images of " + layout + " cannot be unfolded in " + groups + " groups.\nFix:"
                            + " let each group of each pixel be made of aligned runs of " + run + " neighbours, or use"
                            + " TiledMatrix.computed.");
        }
    }

    private static int product(int first, List<Slide> slides, ToIntFunction<Slide> factor) {
        double product = slides.stream().mapToDouble(factor::applyAsInt).reduce(first, (a, b) -> a * b);
        if (product > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(
                    "Unfolded images cannot have 2^31 rows or columns.\nFix: unfold fewer images or taps at once.");
        }
        return (int) product;
    }

    private static int strideOf(Layout layout, int axis, int run) {
        return layout.size(axis) > 1 ? layout.stride(axis) : run;
    }

    private Axis axis(int fromLast) {
        return fromLast == 0 ? x : fromLast == 1 ? y : z;
    }

    /** A row's image, and the coordinates of its first tap. */
    public Position windowOf(int row) {
        int[] starts = new int[MAX_RANK];
        int rest = row;
        for (@Unroll int i = 0; i < rank; i++) {
            int outer = axis(i).windows().quotient(rest);
            starts[i] = axis(i).origin() + (rest - outer * axis(i).windows().value()) * axis(i).step();
            rest = outer;
        }
        return new Position(rest, starts);
    }

    /** A column's channel, and how far its tap lies from the first. */
    public Position tapOf(int group, int column) {
        int[] distances = new int[MAX_RANK];
        int rest = groupChannels.quotient(column);
        int channel = column + (group - rest) * groupChannels.value();
        for (@Unroll int i = 0; i < rank; i++) {
            int outer = i == rank - 1 ? 0 : axis(i).taps().quotient(rest);
            distances[i] = (rest - outer * axis(i).taps().value()) * axis(i).dilation();
            rest = outer;
        }
        return new Position(channel, distances);
    }

    /** That of a window's first tap, which may lie outside. */
    int indexOf(Position window) {
        return offset + window.plane() * imageStride + distanceOf(window.distances());
    }

    private int distanceOf(int[] distances) {
        int distance = 0;
        for (@Unroll int i = 0; i < rank; i++) {
            distance += distances[i] * axis(i).stride();
        }
        return distance;
    }

    /** Negative if the tap lies outside. */
    int indexOf(int ofWindow, int[] starts, Position tap) {
        // Its sign tells of a coordinate outside, without a branch.
        int outside = 0;
        for (@Unroll int i = 0; i < rank; i++) {
            outside |= (starts[i] + tap.distances()[i]) | (axis(i).size() - 1 - tap.distances()[i] - starts[i]);
        }
        return (ofWindow + (tap.plane() + distanceOf(tap.distances()))) | (outside & Integer.MIN_VALUE);
    }

    @Override
    public int indexOf(int matrix, int row, int column) {
        Position window = windowOf(row);
        // The bound and the rounding change nothing, but prove the index.
        int index = Math.min(indexOf(indexOf(window), window.distances(), tapOf(matrix, column)), end - run);
        return (index >> Integer.numberOfTrailingZeros(run)) * run;
    }
}

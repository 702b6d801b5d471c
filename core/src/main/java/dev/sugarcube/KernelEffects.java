package dev.sugarcube;

import dev.sugarcube.compiler.analysis.OwnElements.Placement;
import dev.sugarcube.runtime.launch.Inspection;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * What a launch would read and write, as {@link Launcher#effectsOf} finds it. A library can use it to refuse a user's
 * lambda that would race with the library's own kernels.
 *
 * <p>The answers are conservative. They take account of the launch's sizes, its captured integers and all aliases of an
 * array, and assume that an index loaded from memory can have any value.
 */
public final class KernelEffects {
    private final Inspection inspection;
    private final int width;
    private final int height;

    KernelEffects(Inspection inspection, int width, int height) {
        this.inspection = inspection;
        this.width = width;
        this.height = height;
    }

    /** Whether an item may read an element of the array. */
    public boolean mayRead(DeviceArray array) {
        return inspection.mayTouch(array.view, false);
    }

    /**
     * Whether what an item stores or throws may depend on an element of the array. Unlike {@link #mayRead(DeviceArray)}, it
     * leaves out an array whose loads all go unused. A library that passes such a load to a lambda learns whether the lambda
     * ignores that argument.
     */
    public boolean mayDependOn(DeviceArray array) {
        return inspection.mayDependOn(array.view);
    }

    /** Whether an item may write an element of the array. */
    public boolean mayWrite(DeviceArray array) {
        return inspection.mayTouch(array.view, true);
    }

    /** Like {@link #mayRead(DeviceArray)}. Padding between the tensor's elements is ignored. */
    public boolean mayRead(Tensor<?> tensor) {
        return inspection.mayTouch(tensor.covered().view, placementOf(tensor), false);
    }

    /** Like {@link #mayWrite(DeviceArray)}. Padding between the tensor's elements is ignored. */
    public boolean mayWrite(Tensor<?> tensor) {
        return inspection.mayTouch(tensor.covered().view, placementOf(tensor), true);
    }

    /** Whether an item may write any captured array, plain or on a device. */
    public boolean mayWriteArrays() {
        return inspection.mayWriteArrays();
    }

    /** Whether the items use no captured array other than tables of constants, and print nothing. */
    public boolean isPure() {
        return inspection.isPure();
    }

    /**
     * Whether each item provably reads no element of the tensor except its own: the one at {@code row * width + column}
     * in row-major order of the axes.
     *
     * @throws IllegalArgumentException unless the last axis has the launch's width, and the product of the others is
     *     its height
     */
    public boolean readsOnlyOwnElementOf(Tensor<?> tensor) {
        Layout layout = tensor.layout();
        int rank = layout.rank();
        if (rank == 0 || layout.size(rank - 1) != width || layout.elementCount() != (long) width * height) {
            throw new IllegalArgumentException("A tensor of " + layout + " has no element for each of " + width + " x "
                    + height + " items.\nFix: take its last axis for the width, and its other axes for the height.");
        }
        return inspection.readsOnlyOwn(tensor.covered().view, placementOf(tensor));
    }

    /** Within the part of its array that the tensor covers. */
    private static Placement placementOf(Tensor<?> tensor) {
        Layout layout = tensor.layout();
        return new Placement(
                layout.offset() - layout.leastIndex(),
                ofEachAxis(tensor, layout::size),
                ofEachAxis(tensor, layout::stride));
    }

    private static List<Integer> ofEachAxis(Tensor<?> tensor, IntUnaryOperator property) {
        Integer[] values = new Integer[tensor.layout().rank()];
        Arrays.setAll(values, property::applyAsInt);
        return List.of(values);
    }
}

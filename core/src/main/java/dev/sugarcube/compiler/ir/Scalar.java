package dev.sugarcube.compiler.ir;

/**
 * A number that the host passes to a launch, the same for every item.
 *
 * @param index the position in the launch's scalars, where it lies as the bits of a {@link Constant}
 */
public record Scalar(int index, Type type) implements Value {
    /** The launch's size. A one-dimensional launch has a height of one. */
    public static final Scalar WIDTH = new Scalar(0, Type.I32);

    public static final Scalar HEIGHT = new Scalar(1, Type.I32);

    /** Two numbers whose meaning belongs to the mapping of items to a GPU's grid. */
    public static final Scalar GRID_FIRST = new Scalar(2, Type.I32);

    public static final Scalar GRID_SECOND = new Scalar(3, Type.I32);

    /** Always zero, which a driver's compiler cannot know. */
    public static final Scalar ZERO = new Scalar(4, Type.I32);

    /** The index of the first captured scalar. */
    public static final int FIRST_CAPTURED = 5;
}

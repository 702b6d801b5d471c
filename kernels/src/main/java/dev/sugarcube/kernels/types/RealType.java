package dev.sugarcube.kernels.types;

/** A floating-point element type. */
public sealed interface RealType<T extends Number> extends SumType<T> permits FloatType, DoubleType {
    /** The bits of an element's significand, with the implicit one. */
    int precision();

    /** The bits of the greatest element, which is infinity if the type has one. Greater magnitudes are NaNs. */
    default long greatestBits() {
        return (-1L >>> (Long.SIZE + 1 - bits())) & (-1L << (precision() - 1));
    }

    T minus(T a, T b);

    T times(T a, T b);

    T dividedBy(T a, T b);

    T exp(T a);

    T sqrt(T a);

    /** As {@link Math#getExponent} gives it. */
    int exponent(T a);

    /** The largest exponent of a {@code T}. */
    int maxExponent();

    /** The nearest one that is a normal number. */
    T powerOfTwo(int exponent);
}

package dev.sugarcube.kernels.types;

import dev.sugarcube.Item;

/** A type in which products are summed. */
public sealed interface SumType<T extends Number> extends ElementType<T> permits IntType, RealType {
    /** Floating-point numbers are rounded once. */
    T fma(T a, T b, T addend);

    /** An array of zeros that belongs to one item. */
    Cells<T> local(int length);

    /** An array of zeros that the item's group shares. */
    Cells<T> shared(Item item, int length);
}

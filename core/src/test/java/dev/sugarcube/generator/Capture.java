package dev.sugarcube.generator;

/** Something that a generated lambda captures. */
sealed interface Capture {
    String name();

    Primitive type();

    /** Returns its type as Java source. */
    default String declaredType() {
        return this instanceof Scalar ? type().toString() : type() + "[]";
    }

    record Scalar(String name, Primitive type) implements Capture {}

    record Input(String name, Primitive type, int length) implements Capture {}

    /** An array in which each item owns the element at its index. */
    record Output(String name, Primitive type) implements Capture {}
}

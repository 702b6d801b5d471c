package dev.sugarcube.compiler.ir;

/**
 * An array that the host passes to a launch. Different buffers of a kernel share no memory, unless
 * {@link Kernel#buffersOverlap} says so.
 *
 * @param index the position in the launch's buffers
 */
public record Buffer(int index, Element element) implements Memory {
    /** The runtime's own buffer, where failing items leave a fault record. */
    public static final Buffer FAULTS = new Buffer(0, Element.INT);

    /** The index of the first captured buffer. */
    public static final int FIRST_CAPTURED = 1;

    /** The same memory, as ints. */
    public Buffer asWords() {
        return new Buffer(index, Element.INT);
    }
}

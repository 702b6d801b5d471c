package dev.sugarcube;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.runtime.graph.ParamCell;

/**
 * A {@code float} that can change between the replays of a {@link Graph}, unlike every other value that a kernel
 * captures. Each launch or replay takes the value that it has at that call. It works with any device and any thread.
 */
public final class FloatParam {
    final ParamCell cell;

    public FloatParam(float value) {
        cell = new ParamCell(Element.FLOAT, Float.floatToRawIntBits(value));
    }

    /** The value, on the host or in a kernel. */
    public float get() {
        return Float.intBitsToFloat(cell.bits());
    }

    /** Changes the value for later launches and replays. A kernel cannot call this. */
    public void set(float value) {
        cell.setBits(Float.floatToRawIntBits(value));
    }

    @Override
    public String toString() {
        return String.valueOf(get());
    }
}

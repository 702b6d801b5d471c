package dev.sugarcube;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.runtime.graph.ParamCell;

/**
 * An {@code int} that can change between the replays of a {@link Graph}, unlike every other value that a kernel
 * captures. Each launch or replay takes the value that it has at that call. It works with any device and any thread.
 */
public final class IntParam {
    final ParamCell cell;

    public IntParam(int value) {
        cell = new ParamCell(Element.INT, value);
    }

    /** The value, on the host or in a kernel. */
    public int get() {
        return cell.bits();
    }

    /** Changes the value for later launches and replays. A kernel cannot call this. */
    public void set(int value) {
        cell.setBits(value);
    }

    @Override
    public String toString() {
        return String.valueOf(get());
    }
}

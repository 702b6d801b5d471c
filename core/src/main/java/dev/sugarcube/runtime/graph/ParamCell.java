package dev.sugarcube.runtime.graph;

import dev.sugarcube.compiler.frontend.capture.DeviceView;
import dev.sugarcube.compiler.ir.Element;

/** The host's side of a parameter. To a kernel it is an array of one element, which is filled for each launch or replay. */
public final class ParamCell implements DeviceView {
    private final Element element;
    private volatile int bits;

    public ParamCell(Element element, int bits) {
        this.element = element;
        this.bits = bits;
    }

    public int bits() {
        return bits;
    }

    public void setBits(int bits) {
        this.bits = bits;
    }

    @Override
    public Element element() {
        return element;
    }

    @Override
    public Object storage() {
        return this;
    }

    @Override
    public long offset() {
        return 0;
    }

    @Override
    public long length() {
        return 1;
    }
}

package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.compiler.ir.Element;

/** What the compiler knows of a device array: a range of some storage. */
public interface DeviceView {
    Element element();

    /** Compared by identity. */
    Object storage();

    /** In elements, from the start of the storage. */
    long offset();

    long length();
}

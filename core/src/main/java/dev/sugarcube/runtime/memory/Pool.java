package dev.sugarcube.runtime.memory;

import dev.sugarcube.driver.Span;
import dev.sugarcube.ir.Element;

/** Recycles storage of one kind. Calls come under the device's lock. */
public interface Pool {
    /** At least the given number of bytes, which is a multiple of {@link Block#ALIGNMENT}. */
    Span take(Element element, long bytes);

    void give(Span span);

    /** Frees every page that holds nothing. */
    void trim();
}

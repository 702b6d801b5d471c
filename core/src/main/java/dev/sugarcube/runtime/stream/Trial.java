package dev.sugarcube.runtime.stream;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;

/** Intercepts the work of a tuner's candidate while its stream records it. Only the tuning thread calls this. */
public interface Trial {
    /** Takes note of a launch, and returns whether it is to be compiled and, if it can be, recorded. */
    boolean admit(Kernel kernel, boolean isRecordable);

    /** Takes note of an allocation that the work has made for itself. */
    void made(Allocation allocation);

    /** The use to record in place of one that the work has asked for. */
    Use redirect(Use use, Element element);
}

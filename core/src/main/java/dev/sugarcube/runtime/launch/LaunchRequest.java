package dev.sugarcube.runtime.launch;

import dev.sugarcube.compiler.Specializer;
import dev.sugarcube.compiler.frontend.Programs;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.keep.KeptLaunches;
import java.util.function.Consumer;

/** A call to launch a kernel object. */
public record LaunchRequest(Object kernel, Shape shape, Mode mode, LaunchOptions options) {
    /** Where the launch's size comes from, and what runs it. */
    public sealed interface Mode {
        Extent extent();
    }

    /** The host knows the size. */
    public record Direct(Extent extent) implements Mode {}

    /** The device reads three group counts, which are known to be within the limits. */
    public record Indirect(ArrayView counts) implements Mode {
        @Override
        public Extent extent() {
            return Extent.UNKNOWN;
        }
    }

    /** The launch is checked, compiled and counted like any other, but the action runs the kernel object, for a debugger. */
    public record AsJava(Extent extent, Consumer<Object> work) implements Mode {}

    /** Reads the kernel object's arguments, and finds or compiles the program that fits them. */
    Programs.Bound<Specializer> bind(Programs<Specializer> programs, DeviceViews views) {
        Programs.Bound<Specializer> bound = programs.bind(kernel, shape, views);
        mode.extent().writeTo(bound.arguments().scalars());
        return bound;
    }

    LaunchRequest redirected(KeptLaunches.Redirection redirection) {
        if (!(mode instanceof AsJava(var extent, var work))) {
            return this;
        }
        Consumer<Object> other = redirection.apply(work);
        return new LaunchRequest(
                kernel, shape, other == null ? new Direct(extent) : new AsJava(extent, other), options);
    }

    /** A checked launch with no options. */
    static LaunchRequest plain(Object kernel, Shape shape, Extent extent) {
        return new LaunchRequest(kernel, shape, new Direct(extent), LaunchOptions.DEFAULT);
    }
}

package dev.sugarcube.runtime.debug;

import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Kernel2D;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.routines.values.ItemNames;
import dev.sugarcube.routines.values.LongRange;
import dev.sugarcube.routines.values.Volume;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.array.DirectAccess;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** A launch on the {@code debug} device: the lambda itself, item after item, on the caller's thread. */
public final class DebugLaunch {
    /** What an item threw, with the item's position as its message. */
    static final class Failed extends RuntimeException {
        private static final long serialVersionUID = 1;

        Failed(String item, Throwable thrown) {
            super(item, thrown, false, false);
        }
    }

    private DebugLaunch() {}

    /** Takes {@link Item}'s constructor as {@code newItem}, since that is not public. */
    public static void run(
            DeviceArrays device, Object kernel, Shape shape, Extent extent, Function<HostGroups.Member, Item> newItem) {
        int width = extent.width();
        try (var _ = DirectAccess.open(device)) {
            if (shape.isGrouped()) {
                HostGroups.run(extent, shape, (GridKernel) kernel, newItem);
            } else if (shape.dimensions() == 1) {
                forEach(width, ((Kernel1D) kernel)::run, index -> "item " + index);
            } else {
                for (int row = 0; row < extent.height() && width > 0; row++) {
                    runRow((Kernel2D) kernel, width, row);
                }
            }
        } catch (Failed failed) {
            throw toFault(failed);
        }
    }

    private static void runRow(Kernel2D kernel, int width, int row) {
        forEach(
                width,
                column -> kernel.run(column, row),
                column -> ItemNames.of(kernel, 2).at(column, row));
    }

    private static void forEach(int count, IntConsumer item, IntFunction<String> name) {
        for (int index = 0; index < count; index++) {
            try {
                item.accept(index);
            } catch (Throwable thrown) {
                throw new Failed(name.apply(index), thrown);
            }
        }
    }

    private static RuntimeException toFault(Failed failed) {
        Throwable thrown = Objects.requireNonNull(failed.getCause());
        List<StackTraceElement> calls = Arrays.stream(thrown.getStackTrace())
                .takeWhile(frame -> !isLauncher(frame))
                .toList();
        Site site = null;
        for (StackTraceElement call : calls.reversed()) {
            site = new Site(call, site);
        }
        Diagnostic diagnostic = new Diagnostic(
                "The kernel threw " + thrown + " (" + failed.getMessage() + ")",
                site == null ? Site.GENERATED : site,
                "correct the input that leads there; a breakpoint on that exception shows the item's variables.");
        KernelFaultException fault = new KernelFaultException(diagnostic.render());
        fault.initCause(thrown);
        return fault;
    }

    private static boolean isLauncher(StackTraceElement frame) {
        return Stream.of(DebugLaunch.class, HostGroups.class, LongRange.class, Volume.class)
                .anyMatch(type -> frame.getClassName().startsWith(type.getName()));
    }
}

package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelEffects;
import dev.sugarcube.Launcher;
import dev.sugarcube.RecordArray;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Gather;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.scan.CpuFilter;
import dev.sugarcube.kernels.scan.Keeper;
import dev.sugarcube.kernels.scan.ScanKernel;
import dev.sugarcube.kernels.types.ElementType;
import java.util.Objects;

/**
 * Packs the elements that pass a test at the start of an array, in their order. The rest of that array is left alone.
 *
 * {@snippet :
 * Filter.elements(gpu, x, positive, count, i -> x.get(i) > 0);
 * }
 *
 * <p>Their number goes to an array of one int, so that later kernels can use it without a wait.
 */
public final class Filter {
    private Filter() {}

    /**
     * Copies the elements whose indices pass.
     *
     * @param out as long as the input, since all may pass
     * @param count an array of one int, which gets the number that have passed
     * @param test tells from an index whether it passes
     */
    public static <A extends DeviceArray> void elements(
            Launcher on, A in, A out, IntArray count, IndexFunction<Boolean> test) {
        Arguments arguments = new Arguments("Filter.elements");
        arguments.requireType("out", out, "in", in);
        arguments.requireLength("out", out, in.length(), "all " + in.length() + " elements of in may pass");
        arguments.requireApart("out", out, "in", in);
        arguments.requireApart("count", count, "in", in);
        filter(
                on,
                arguments,
                out,
                count,
                test,
                (index, place) -> ElementType.storeBits(out, place, ElementType.loadBits(in, index)));
    }

    /**
     * Copies the records whose indices pass.
     *
     * @param out as long as the input, since all may pass
     * @param count an array of one int, which gets the number that have passed
     * @param test tells from an index whether it passes
     */
    public static <T> void elements(
            Launcher on, RecordArray<T> in, RecordArray<T> out, IntArray count, IndexFunction<Boolean> test) {
        Arguments arguments = new Arguments("Filter.elements");
        arguments.requireLike(out, in);
        arguments.requireApart(
                "out", out.columns().getFirst(), "in", in.columns().getFirst());
        arguments.requireLength("count", count, 1, "it takes one number");
        in.columns().forEach(column -> arguments.requireApart("count", count, "in", column));
        out.columns().forEach(column -> arguments.requireApart("count", count, "out", column));
        try (Scratch scratch = new Scratch(on)) {
            IntArray indices = scratch.ints(in.length());
            IntArray found = scratch.ints(1);
            filter(on, arguments, indices, found, test, (index, place) -> indices.set(place, index));
            Gather.first(on, in, indices, found, out, count);
        }
    }

    /**
     * Lists the indices below a length that pass.
     *
     * @param out of that length, since all may pass
     * @param count an array of one int, which gets the number that have passed
     * @param test tells from an index whether it passes
     */
    public static void indices(Launcher on, int length, IntArray out, IntArray count, IndexFunction<Boolean> test) {
        Arguments arguments = new Arguments("Filter.indices");
        arguments.requireCount(length);
        arguments.requireLength("out", out, length, "all " + length + " indices may pass");
        filter(on, arguments, out, count, test, (index, place) -> out.set(place, index));
    }

    private static void filter(
            Launcher on,
            Arguments arguments,
            DeviceArray out,
            IntArray count,
            IndexFunction<Boolean> test,
            Keeper keeper) {
        Objects.requireNonNull(test, "test");
        arguments.requireLength("count", count, 1, "it takes one number");
        arguments.requireApart("count", count, "out", out);
        int length = out.length();
        LambdaChecks lambdas = new LambdaChecks(on, arguments);
        KernelEffects effects = on.effectsOf(length, 1, (i, _) -> test.at(i));
        lambdas.requireHarmless("test", effects, "out", out);
        lambdas.requireHarmless("test", effects, "count", count);
        if (length == 0) {
            on.forEach(1, i -> count.set(i, 0));
        } else if (on.device().info().runsInJvm()) {
            CpuFilter.filter(on.overwriting(out, count), length, (index, _) -> test.at(index), keeper, count);
            return;
        }
        ScanKernel.Sink<Integer> sink = (index, before, through) -> {
            if (through > before) {
                // The clamp changes nothing, but proves the index.
                keeper.keep(index, Math.max(0, Math.min(before, length - 1)));
            }
            if (index == length - 1) {
                count.set(0, through);
            }
        };
        ScanKernel.scan(
                on.overwriting(out, count),
                Monoid.sum(ElementType.ints()),
                length,
                (index, _) -> test.at(index) ? 1 : 0,
                sink,
                false);
    }
}

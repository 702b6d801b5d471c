package dev.sugarcube.kernels;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.LongArray;
import dev.sugarcube.RecordArray;
import dev.sugarcube.kernels.stream.Sources;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The JDK's streams, run on a device. A pipeline moves by changing its first call.
 *
 * {@snippet :
 * long primes = Parallel.range(gpu, 2, n).filter(i -> isPrime(i)).count();
 * var stats = Parallel.stream(gpu, prices).map(Math::log).summaryStatistics();
 * }
 *
 * <p>The lambdas are kernel code, and follow the rules of a parallel stream: they are stateless, and an operator is
 * associative. The elements keep their order. A terminal operation waits for its result, so a graph cannot capture it. It
 * throws {@link dev.sugarcube.KernelCompileException} for a lambda that cannot be compiled, and {@link
 * dev.sugarcube.KernelFaultException} with Java's exception as the cause for one that throws.
 *
 * <p>These get the device's results and run on the JVM: {@code iterator}, {@code spliterator}, {@code forEachOrdered},
 * {@code toList}, {@code gather}, and {@code collect} unless it counts, sums or averages, alone or in groups.
 */
public final class Parallel {
    private Parallel() {}

    /** Like {@link IntStream#range}. */
    public static IntStream range(Launcher on, int startInclusive, int endExclusive) {
        return Sources.ints(on, startInclusive, (long) endExclusive - startInclusive);
    }

    /** Like {@link LongStream#range}. */
    public static LongStream range(Launcher on, long startInclusive, long endExclusive) {
        return Sources.longs(on, startInclusive, endExclusive - 1, startInclusive >= endExclusive);
    }

    /** Like {@link IntStream#rangeClosed}. */
    public static IntStream rangeClosed(Launcher on, int startInclusive, int endInclusive) {
        return Sources.ints(on, startInclusive, (long) endInclusive - startInclusive + 1);
    }

    /** Like {@link LongStream#rangeClosed}. */
    public static LongStream rangeClosed(Launcher on, long startInclusive, long endInclusive) {
        return Sources.longs(on, startInclusive, endInclusive, startInclusive > endInclusive);
    }

    /** A plain array's elements. */
    public static IntStream stream(Launcher on, int[] array) {
        return Sources.ints(on, requireNonNull(array));
    }

    /** A device array's elements. */
    public static IntStream stream(Launcher on, IntArray array) {
        return Sources.ints(on, requireNonNull(array));
    }

    /** A plain array's elements. */
    public static LongStream stream(Launcher on, long[] array) {
        return Sources.longs(on, requireNonNull(array));
    }

    /** A device array's elements. */
    public static LongStream stream(Launcher on, LongArray array) {
        return Sources.longs(on, requireNonNull(array));
    }

    /** A plain array's elements. */
    public static DoubleStream stream(Launcher on, double[] array) {
        return Sources.doubles(on, requireNonNull(array));
    }

    /** A device array's elements. */
    public static DoubleStream stream(Launcher on, DoubleArray array) {
        return Sources.doubles(on, requireNonNull(array));
    }

    /** A plain array's elements, widened to doubles. */
    public static DoubleStream stream(Launcher on, float[] array) {
        return Sources.doubles(on, requireNonNull(array));
    }

    /** A device array's elements, widened to doubles. */
    public static DoubleStream stream(Launcher on, FloatArray array) {
        return Sources.doubles(on, requireNonNull(array));
    }

    /** The records of an array on the device. */
    public static <T> Stream<T> stream(Launcher on, RecordArray<T> array) {
        return Sources.records(on, array);
    }

    /** An array's objects, of which the lambdas may read what a kernel can. */
    public static <T> Stream<T> stream(Launcher on, T[] array) {
        return Sources.objects(on, array, Arrays.asList(array));
    }

    /** A list's objects, of which the lambdas may read what a kernel can. */
    public static <T> Stream<T> stream(Launcher on, List<T> list) {
        return Sources.objects(on, list, requireNonNull(list));
    }
}

package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.HalfArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelEffects;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.RecordArray;
import dev.sugarcube.Reduction;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.common.Lines;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Operator;
import dev.sugarcube.kernels.common.Places;
import dev.sugarcube.kernels.common.RecordMonoids;
import dev.sugarcube.kernels.reduce.GuardedSum;
import dev.sugarcube.kernels.reduce.IndexedValue;
import dev.sugarcube.kernels.reduce.OrderedReduce;
import dev.sugarcube.kernels.reduce.ReduceKernel;
import dev.sugarcube.kernels.reduce.Terms;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.FloatType;
import dev.sugarcube.kernels.types.RealType;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;

/**
 * Combines the elements of an array into one, or those of a tensor along an axis.
 *
 * {@snippet :
 * Reduce.sum(gpu, x, total);                  // total has one element
 * Reduce.max(gpu, matrix, rowMaxima, 1);
 * Reduce.fold(gpu, n, dot, 0f, i -> x.get(i) * y.get(i), (a, b) -> a + b);
 * }
 *
 * <p>Along an axis, the output has the input's shape without that axis. The output's type is the one computed in, or
 * float for narrower floating-point types. It is the input's, or an int, long, float or double that Java would widen that to.
 * Floats are combined as a tree that depends only on the layout and the device, so a call always gives the same bits.
 */
public final class Reduce {
    private Reduce() {}

    /**
     * The sum, which is zero for no elements. One of floats or doubles overflows only if the total does.
     *
     * @param out an array of one element, which gets the result
     */
    public static void sum(Launcher on, DeviceArray in, DeviceArray out) {
        sum(on, Arguments.line(in), scalar("sum", out), 0);
    }

    /**
     * The sums along an axis.
     *
     * @param out has the input's shape without the axis
     * @param axis the axis that is combined, counted from zero
     */
    public static void sum(Launcher on, Tensor<?> in, Tensor<?> out, int axis) {
        combine(on, "sum", in, out, axis, ElementType.of(out.array()), Reduction.SUM);
    }

    /**
     * The least element by {@link Math#min}, or the output's greatest value if there is none.
     *
     * @param out an array of one element, which gets the result
     */
    public static void min(Launcher on, DeviceArray in, DeviceArray out) {
        min(on, Arguments.line(in), scalar("min", out), 0);
    }

    /**
     * The least elements along an axis.
     *
     * @param out has the input's shape without the axis
     * @param axis the axis that is combined, counted from zero
     */
    public static void min(Launcher on, Tensor<?> in, Tensor<?> out, int axis) {
        combine(on, "min", in, out, axis, ElementType.of(out.array()), Reduction.MIN);
    }

    /**
     * The greatest element by {@link Math#max}, or the output's least value if there is none.
     *
     * @param out an array of one element, which gets the result
     */
    public static void max(Launcher on, DeviceArray in, DeviceArray out) {
        max(on, Arguments.line(in), scalar("max", out), 0);
    }

    /**
     * The greatest elements along an axis.
     *
     * @param out has the input's shape without the axis
     * @param axis the axis that is combined, counted from zero
     */
    public static void max(Launcher on, Tensor<?> in, Tensor<?> out, int axis) {
        combine(on, "max", in, out, axis, ElementType.of(out.array()), Reduction.MAX);
    }

    /**
     * The index of the first NaN, or else of the first element that no other is below; -1 if there is none.
     *
     * @param out an array of one element, which gets the result
     */
    public static void argMin(Launcher on, DeviceArray in, IntArray out) {
        argMin(on, Arguments.line(in), scalar("argMin", out), 0);
    }

    /**
     * Like {@link #argMin(Launcher, DeviceArray, IntArray)}, with positions along an axis.
     *
     * @param out has the input's shape without the axis
     * @param axis the axis that is combined, counted from zero
     */
    public static void argMin(Launcher on, Tensor<?> in, Tensor<IntArray> out, int axis) {
        search(on, "argMin", in, out, axis, ElementType.of(in.array()), false);
    }

    /**
     * The index of the first NaN, or else of the first element that no other is above; -1 if there is none.
     *
     * @param out an array of one element, which gets the result
     */
    public static void argMax(Launcher on, DeviceArray in, IntArray out) {
        argMax(on, Arguments.line(in), scalar("argMax", out), 0);
    }

    /**
     * Like {@link #argMax(Launcher, DeviceArray, IntArray)}, with positions along an axis.
     *
     * @param out has the input's shape without the axis
     * @param axis the axis that is combined, counted from zero
     */
    public static void argMax(Launcher on, Tensor<?> in, Tensor<IntArray> out, int axis) {
        search(on, "argMax", in, out, axis, ElementType.of(in.array()), true);
    }

    /**
     * Combines a function's values for the indices below a count, without storing them.
     *
     * @param count how many indices there are
     * @param out an array of one element, which gets the result
     * @param identity what changes no value that it is combined with, as an int, long, float or double to suit the output
     * @param element gives the value for an index
     * @param combiner associative and commutative, since the order is not that of the indices
     */
    public static <T extends Number> void fold(
            Launcher on, int count, DeviceArray out, T identity, IndexFunction<T> element, Combiner<T> combiner) {
        arguments("fold").requireCount(count);
        fold(on, Layout.of(count), scalar("fold", out), 0, identity, element, combiner);
    }

    /**
     * Like {@link #fold(Launcher, int, DeviceArray, Number, IndexFunction, Combiner)}, along an axis.
     *
     * @param in the shape and the strides of the indices
     * @param out has the input's shape without the axis
     * @param axis the axis that is combined, counted from zero
     * @param identity what changes no value that it is combined with
     * @param element takes the {@linkplain Layout#indexOf index} that the layout gives each position
     * @param combiner associative and commutative
     */
    public static <T extends Number> void fold(
            Launcher on,
            Layout in,
            Tensor<?> out,
            int axis,
            T identity,
            IndexFunction<T> element,
            Combiner<T> combiner) {
        Objects.requireNonNull(element);
        Arguments arguments = arguments("fold");
        ElementType<T> type = arguments.requireTypeOf(identity, out.array());
        LambdaChecks lambdas = new LambdaChecks(on, arguments);
        lambdas.requireHarmless("element", effectsOf(on, in, element), "out", out);
        Operator<T> operator = Objects.requireNonNull(combiner, "combiner")::combine;
        lambdas.requireMonoid(type, identity, operator, true, out);
        Monoid<T> monoid = new Monoid<>(type, identity, operator);
        along(on, arguments, in, out, axis, monoid, (index, _) -> element.at(index), result -> result);
    }

    /**
     * Combines a function's records for the indices below a count, in their order and without storing them. So one pass can
     * find several numbers, such as a mean and a variance.
     *
     * @param count how many indices there are
     * @param out an array of one record, which gets the result
     * @param identity what changes no record that it is combined with
     * @param element gives the record for an index
     * @param combiner associative. It need not be commutative: the earlier record is on the left.
     */
    public static <T> void fold(
            Launcher on, int count, RecordArray<T> out, T identity, IndexFunction<T> element, Combiner<T> combiner) {
        arguments("fold").requireCount(count);
        fold(on, Layout.of(count), out, 0, identity, element, combiner);
    }

    /**
     * Like {@link #fold(Launcher, int, RecordArray, Object, IndexFunction, Combiner)}, along an axis.
     *
     * @param in the shape and the strides of the indices
     * @param out gets a record for each position along the other axes, in row-major order
     * @param axis the axis that is combined, counted from zero
     * @param identity what changes no record that it is combined with
     * @param element takes the {@linkplain Layout#indexOf index} that the layout gives each position
     * @param combiner associative, with the earlier record on the left
     */
    public static <T> void fold(
            Launcher on,
            Layout in,
            RecordArray<T> out,
            int axis,
            T identity,
            IndexFunction<T> element,
            Combiner<T> combiner) {
        Objects.requireNonNull(element);
        Arguments arguments = arguments("fold");
        arguments.requireAxis(in, axis);
        int results = Math.toIntExact(Layout.of(othersOf(in, axis)).elementCount());
        arguments.requireLength(
                "out",
                out.columns().getFirst(),
                results,
                in.rank() == 1 ? "the result is one record" : losing(in, axis));
        new LambdaChecks(on, arguments).requireHarmless("element", effectsOf(on, in, element), "out", out);
        Operator<T> operator = Objects.requireNonNull(combiner, "combiner")::combine;
        Monoid<T> monoid = RecordMonoids.of(on, arguments, identity, operator, out);
        if (results > 0) {
            OrderedReduce.reduce(
                    on.overwriting(Arguments.lines(out)),
                    monoid,
                    Lines.of(in, axis),
                    (index, _) -> element.at(index),
                    (line, result) -> out.set(line, result));
        }
    }

    private static KernelEffects effectsOf(Launcher on, Layout in, IndexFunction<?> element) {
        Places places = Places.of(in.elementCount() == 0 ? Layout.of(0) : in);
        return on.effectsOf(places.count(), 1, (i, _) -> element.at(places.index(i)));
    }

    private static int[] othersOf(Layout in, int axis) {
        int[] others = new int[in.rank() - 1];
        Arrays.setAll(others, other -> in.size(other < axis ? other : other + 1));
        return others;
    }

    private static String losing(Layout in, int axis) {
        return "in has shape " + Arguments.describe(in) + " and loses axis " + axis;
    }

    private static <T extends Number> void combine(
            Launcher on, String call, Tensor<?> in, Tensor<?> out, int axis, ElementType<T> type, Reduction op) {
        Arguments arguments = arguments(call);
        Tensor<?> source = Arguments.apart(in, out);
        DeviceArray elements = source.array();
        arguments.requireWidening(in.array(), out.array());
        arguments.requireApart("out", out, "in", in);
        if (op == Reduction.SUM
                && type instanceof FloatType
                && on.device().info().runsInJvm()) {
            // Doubles cost a CPU less than a guard does, and no sum of floats overflows them.
            RealType<Double> wide = ElementType.doubles();
            along(
                    on.unchecked(),
                    arguments,
                    source.layout(),
                    Arguments.apart(out, in),
                    axis,
                    Monoid.sum(wide),
                    (index, _) -> wide.cast(type.load(elements, index)),
                    sum -> sum);
            return;
        }
        // No number of halves overflows a float.
        if (op == Reduction.SUM && type instanceof RealType<T> real && !(elements instanceof HalfArray)) {
            T zero = type.zero();
            along(
                    on.unchecked(),
                    arguments,
                    source.layout(),
                    Arguments.apart(out, in),
                    axis,
                    GuardedSum.monoid(real, zero),
                    GuardedSum.terms(on, real, (index, _) -> real.load(elements, index)),
                    sum -> sum.total(real));
            return;
        }
        Monoid<T> monoid = switch (op) {
            case MIN -> new Monoid<>(type, type.greatest(), type::min);
            case MAX -> new Monoid<>(type, type.least(), type::max);
            default -> Monoid.sum(type);
        };
        along(
                on.unchecked(),
                arguments,
                source.layout(),
                Arguments.apart(out, in),
                axis,
                monoid,
                (index, _) -> type.load(elements, index),
                result -> result);
    }

    private static <T extends Number> void search(
            Launcher on,
            String call,
            Tensor<?> in,
            Tensor<IntArray> out,
            int axis,
            ElementType<T> type,
            boolean greatest) {
        Arguments arguments = arguments(call);
        Tensor<?> source = Arguments.apart(in, out);
        DeviceArray elements = source.array();
        arguments.requireApart("out", out, "in", in);
        along(
                on.unchecked(),
                arguments,
                source.layout(),
                Arguments.apart(out, in),
                axis,
                IndexedValue.extreme(type, greatest),
                (index, position) -> new IndexedValue<>(type.load(elements, index), position),
                IndexedValue::position);
    }

    private interface Finisher<T> extends Serializable {
        Number finish(T result);
    }

    private static <T> void along(
            Launcher on,
            Arguments arguments,
            Layout in,
            Tensor<?> out,
            int axis,
            Monoid<T> monoid,
            Terms<T> source,
            Finisher<T> finisher) {
        arguments.requireAxis(in, axis);
        arguments.requireShape("out", out, othersOf(in, axis), () -> losing(in, axis));
        arguments.requireWritable("out", out);
        DeviceArray results = out.array();
        Places places = Places.of(out.layout());
        if (places.count() > 0) {
            ReduceKernel.reduce(
                    on.overwriting(out),
                    monoid,
                    Lines.of(in, axis),
                    source,
                    (line, result) -> ElementType.store(results, places.index(line), finisher.finish(result)));
        }
    }

    private static <A extends DeviceArray> Tensor<A> scalar(String call, A out) {
        arguments(call).requireLength("out", out, 1, "the result is one number");
        return Tensor.of(out, Layout.of());
    }

    private static Arguments arguments(String call) {
        return new Arguments("Reduce." + call);
    }
}

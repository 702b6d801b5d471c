package dev.sugarcube.kernels.common;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.LongArray;
import dev.sugarcube.RecordArray;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import java.util.Arrays;
import java.util.function.Supplier;

/** The checks of one call's arguments. Its refusals name the call, the parameters and the fix. */
public record Arguments(String call) {
    public IllegalArgumentException refusal(String problem, String fix) {
        return new IllegalArgumentException(call + ": " + problem + ".\nFix: " + fix + ".");
    }

    public void requireShape(String name, Tensor<?> tensor, int[] shape, Supplier<String> reason) {
        if (!Arrays.equals(shape(tensor), shape)) {
            throw refusal(
                    name + " has shape " + describe(tensor) + ", but " + reason.get(),
                    "give " + name + " the shape " + Arrays.toString(shape));
        }
    }

    public void requireLength(String name, DeviceArray array, int length, String reason) {
        if (array.longLength() != length) {
            throw refusal(
                    name + " has length " + array.longLength() + ", but " + reason,
                    "give " + name + " the length " + length + ", or pass a slice");
        }
    }

    /** Requires an output of the input's class and length. */
    public void requireLike(RecordArray<?> out, RecordArray<?> in) {
        if (out.type() != in.type()) {
            throw refusal("out is " + out + ", but in is " + in, "give them one record class");
        }
        requireLength("out", out.columns().getFirst(), in.length(), "in has length " + in.length());
    }

    public void requireCount(int count) {
        if (count < 0) {
            throw refusal("the count is " + count, "pass zero or more");
        }
    }

    public void requireAxis(Layout in, int axis) {
        requireAxis("in", in, axis);
    }

    public void requireAxis(String name, Layout in, int axis) {
        if (axis < 0 || axis >= in.rank()) {
            throw refusal(
                    name + " has shape " + describe(in) + ", and so no axis " + axis,
                    in.rank() == 0
                            ? "give " + name + " at least one axis"
                            : "pass an axis from 0 to " + (in.rank() - 1));
        }
    }

    public void requireType(String name, DeviceArray array, String modelName, DeviceArray model) {
        if (array.getClass() != model.getClass()) {
            throw refusal(name + " is " + array + ", but " + modelName + " is " + model, "give them one type");
        }
    }

    public void requireWidening(DeviceArray in, DeviceArray out) {
        requireWidening("in", in, out);
    }

    public void requireWidening(String name, DeviceArray in, DeviceArray out) {
        if (!ElementType.of(in).widensTo(ElementType.of(out))) {
            throw refusal(
                    "out is " + out + ", which cannot hold the elements of " + name + ", " + in,
                    "give out the type of " + name + ", or a wider one among int, long, float and double");
        }
    }

    public void requireIndices(String name, DeviceArray array) {
        if (!(array instanceof IntArray || array instanceof LongArray)) {
            throw refusal(name + " is " + array, "pass ints or longs");
        }
    }

    public RealType<?> requireReal(String name, DeviceArray array) {
        if (ElementType.of(array) instanceof RealType<?> real) {
            return real;
        }
        throw refusal(name + " is " + array, "pass floats, doubles, halves, bfloat16s or fp8");
    }

    /** The type that the output is computed in, which must be the identity's. */
    @SuppressWarnings("unchecked") // The identity's class shows that the type is T's.
    public <T extends Number> ElementType<T> requireTypeOf(T identity, DeviceArray out) {
        ElementType<?> type = ElementType.of(out);
        Class<?> box = type.zero().getClass();
        if (identity.getClass() != box) {
            throw refusal(
                    "the identity's type is " + identity.getClass().getSimpleName() + ", but out is " + out,
                    "give the identity and the lambdas the type " + box.getSimpleName()
                            + ", or give out the identity's");
        }
        return (ElementType<T>) type;
    }

    /** Refuses an output whose positions may share elements, since its items would race. */
    public void requireWritable(String name, Tensor<?> output) {
        Layout layout = output.layout();
        for (int axis = 0; axis < layout.rank(); axis++) {
            if (layout.size(axis) > 1
                    && Math.abs(layout.stride(axis)) <= reachBelow(layout, axis)
                    && layout.elementCount() > 0) {
                throw refusal(
                        name + " has " + layout + ", so its axes overlap",
                        "give " + name + " a layout in which each stride steps over all the smaller axes");
            }
        }
    }

    /** How far the other axes reach whose strides are no greater than this one's. */
    private static long reachBelow(Layout layout, int axis) {
        long reach = 0;
        for (int other = 0; other < layout.rank(); other++) {
            if (other != axis && Math.abs(layout.stride(other)) <= Math.abs(layout.stride(axis))) {
                reach += (layout.size(other) - 1L) * Math.abs(layout.stride(other));
            }
        }
        return reach;
    }

    public void requireApart(String outputName, DeviceArray output, String otherName, DeviceArray other) {
        if (output.overlaps(other)) {
            throw refusal(outputName + " overlaps " + otherName, "give " + outputName + " an array of its own");
        }
    }

    /** Compares the ranges from each tensor's first element to its last. */
    public void requireApart(String outputName, Tensor<?> output, String otherName, Tensor<?> other) {
        if (output.array().overlaps(other.array())) {
            requireApart(outputName, span(output), otherName, span(other));
        }
    }

    /** Also accepts an output that is the input itself, element for element. */
    public void requireApartOrSame(Tensor<?> out, Tensor<?> in) {
        DeviceArray written = span(out);
        DeviceArray read = span(in);
        if (written.overlaps(read)
                && !(ElementType.of(written).bytes() == ElementType.of(read).bytes()
                        && written.slice(0, 1).overlaps(read.slice(0, 1))
                        && out.layout().withOffset(0).equals(in.layout().withOffset(0)))) {
            throw refusal("out overlaps in, but its elements lie elsewhere", "pass in itself, or another array");
        }
    }

    /** The part of the array from the tensor's first element to its last. */
    public static DeviceArray span(Tensor<?> tensor) {
        Layout layout = tensor.layout();
        return layout.elementCount() == 0
                ? tensor.array().slice(0, 0)
                : tensor.array().slice(layout.leastIndex(), layout.requiredLength() - layout.leastIndex());
    }

    /**
     * The tensor in an array of its {@link #span} alone, if its array overlaps another's. A launch that reads it then depends
     * on nothing that a fault has spoilt beside it.
     */
    public static <A extends DeviceArray> Tensor<A> apart(Tensor<A> tensor, Tensor<?>... others) {
        Tensor<A> own = tensor;
        for (Tensor<?> other : others) {
            own = apart(own, other.array());
        }
        return own;
    }

    @SuppressWarnings("unchecked") // A slice has its array's class.
    public static <A extends DeviceArray> Tensor<A> apart(Tensor<A> tensor, DeviceArray other) {
        if (!tensor.array().overlaps(other) || fillsItsArray(tensor)) {
            return tensor;
        }
        Layout layout = tensor.layout();
        return Tensor.of((A) span(tensor), layout.withOffset(layout.offset() - layout.leastIndex()));
    }

    private static boolean fillsItsArray(Tensor<?> tensor) {
        return tensor.layout().leastIndex() == 0
                && tensor.layout().requiredLength() == tensor.array().longLength();
    }

    /** Each column, as a tensor of one axis. */
    public static Tensor<?>[] lines(RecordArray<?> records) {
        return records.columns().stream().map(Arguments::line).toArray(Tensor<?>[]::new);
    }

    /** The whole array, as a tensor of one axis. */
    public static Tensor<?> line(DeviceArray array) {
        return Tensor.of(array, Layout.of(array.length()));
    }

    public static int[] shape(Tensor<?> tensor) {
        return shape(tensor.layout());
    }

    public static int[] shape(Layout layout) {
        int[] shape = new int[layout.rank()];
        Arrays.setAll(shape, layout::size);
        return shape;
    }

    /** As in {@code "[2, 3]"}. */
    public static String describe(Tensor<?> tensor) {
        return describe(tensor.layout());
    }

    public static String describe(Layout layout) {
        return Arrays.toString(shape(layout));
    }
}

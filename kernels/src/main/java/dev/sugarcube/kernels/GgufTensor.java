package dev.sugarcube.kernels;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.kernels.common.Arguments;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** A tensor of a {@link GgufFile}. Immutable. */
public final class GgufTensor {
    private static final Arguments UPLOAD = new Arguments("GgufTensor.upload");

    private final String name;
    private final String type;
    private final List<Integer> shape;
    private final MemorySegment data;

    GgufTensor(String name, String type, List<Integer> shape, MemorySegment data) {
        this.name = name;
        this.type = type;
        this.shape = shape;
        this.data = data;
    }

    public String name() {
        return name;
    }

    /** The name of a {@link Quantization}, or {@code F32}, {@code F16} or {@code BF16}. */
    public String type() {
        return type;
    }

    /** As for a {@link dev.sugarcube.Layout}, with the length of a row last. The file lists the sizes the other way round. */
    public int[] shape() {
        return shape.stream().mapToInt(Integer::intValue).toArray();
    }

    /** The bytes in the mapped file, which can be read until that is closed. */
    public MemorySegment data() {
        return data;
    }

    /**
     * Copies quantised weights to a new array, as they are. A vector becomes one row, and all axes before the last two become
     * one batch. Close {@link QuantizedMatrix#blocks()} to free the memory.
     *
     * @throws IllegalArgumentException if the type is not quantised, or the tensor takes 4 GiB or more
     */
    public QuantizedMatrix upload(Device device) {
        Quantization quantization = Arrays.stream(Quantization.values())
                .filter(candidate -> candidate.name().equals(type))
                .findFirst()
                .orElseThrow(() -> UPLOAD.refusal(
                        name + " has the type " + type + ", which is not quantised",
                        "copy its data() to an array of that type with copyFrom"));
        long length = QuantizedMatrix.bytesOf(UPLOAD, quantization, shape);
        List<Integer> sizes = switch (shape.size()) {
            case 1 -> List.of(1, shape.getFirst());
            case 4 -> List.of(Math.multiplyExact(shape.get(0), shape.get(1)), shape.get(2), shape.get(3));
            default -> shape;
        };
        ByteArray blocks = device.uninitializedBytes(length);
        try {
            blocks.copyFrom(data);
        } catch (RuntimeException e) {
            blocks.close();
            throw e;
        }
        return QuantizedMatrix.of(quantization, blocks, sizes);
    }

    @Override
    public String toString() {
        return name + " " + type + " " + shape;
    }
}

package dev.sugarcube.kernels;

import dev.sugarcube.ByteArray;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.product.operand.Factor;
import dev.sugarcube.kernels.product.operand.OperandArguments;
import dev.sugarcube.kernels.product.quantized.BlockFormat;
import dev.sugarcube.kernels.product.quantized.Blocks;
import dev.sugarcube.kernels.product.quantized.Words;
import java.util.List;
import java.util.Objects;

/**
 * Block-quantised weights in a device array, row after row, with the bytes that a GGUF file has. {@link Matrices#multiply} decodes
 * them as it goes, and makes no copy. It is a view of the array, and immutable.
 *
 * {@snippet :
 * QuantizedMatrix weights = QuantizedMatrix.of(Quantization.Q4_0, blocks, outputs, inputs);
 * Matrices.multiply(gpu, x, weights.transposed(), y);
 * }
 */
public final class QuantizedMatrix extends Operand {
    private static final Arguments OF = new Arguments("QuantizedMatrix.of");

    /** Kernels count pairs of bytes in ints. */
    private static final long MAX_BYTES = 2L * Integer.MAX_VALUE - 256;

    private final Quantization quantization;
    private final ByteArray bytes;
    private final Blocks blocks;

    private QuantizedMatrix(Quantization quantization, ByteArray bytes, Blocks blocks, List<Integer> shape) {
        super(new OperandArguments.Input(new Factor.Quantized(blocks, false), shape, bytes));
        this.quantization = quantization;
        this.bytes = bytes;
        this.blocks = blocks;
    }

    /**
     * One matrix. It is fastest if the array starts at a multiple of 16 bytes, as a new one does.
     *
     * @param blocks exactly the matrix's blocks, of under 4 GiB
     * @param columns a multiple of the length of a block
     * @throws IllegalArgumentException if the sizes do not fit each other, or the array is a slice at an odd byte
     */
    public static QuantizedMatrix of(Quantization quantization, ByteArray blocks, int rows, int columns) {
        return of(quantization, blocks, List.of(rows, columns));
    }

    /** A batch of matrices, one after the other, like a tensor of three axes. */
    public static QuantizedMatrix of(Quantization quantization, ByteArray blocks, int matrices, int rows, int columns) {
        return of(quantization, blocks, List.of(matrices, rows, columns));
    }

    static QuantizedMatrix of(Quantization quantization, ByteArray bytes, List<Integer> shape) {
        long length = bytesOf(OF, quantization, shape);
        if (bytes.longLength() != length) {
            throw OF.refusal(
                    "blocks has " + bytes.longLength() + " bytes, but " + quantization + " weights of shape " + shape
                            + " take " + length / quantization.blockBytes() + " blocks of " + quantization.blockBytes()
                            + " bytes, which make " + length,
                    "check the type and the shape, or pass a slice of that length");
        }
        Words words;
        try {
            words = Words.of(bytes);
        } catch (IllegalArgumentException askew) {
            throw OF.refusal("blocks is a slice that starts at an odd byte", "copy it to an array of its own");
        }
        int matrices = shape.size() > 2 ? shape.getFirst() : 1;
        Blocks blocks = new Blocks(
                quantization.format, words, matrices, shape.get(shape.size() - 2), shape.getLast() / BlockFormat.RUN);
        return new QuantizedMatrix(quantization, bytes, blocks, shape);
    }

    /** Refuses a shape that no matrix can have. */
    static long bytesOf(Arguments arguments, Quantization quantization, List<Integer> shape) {
        if (shape.stream().anyMatch(size -> size < 0)) {
            throw arguments.refusal("the shape is " + shape, "give sizes that are not negative");
        }
        if (shape.getLast() % quantization.blockLength() != 0) {
            throw arguments.refusal(
                    "rows of " + shape.getLast() + " weights cannot be made of " + quantization + " blocks of "
                            + quantization.blockLength(),
                    "give the length of a row last; GGUF lists it first");
        }
        double weights = shape.stream().mapToDouble(size -> size).reduce(1, (a, b) -> a * b);
        double length = weights / quantization.blockLength() * quantization.blockBytes();
        if (length > MAX_BYTES) {
            throw arguments.refusal(
                    quantization + " weights of shape " + shape + " take 4 GiB or more",
                    "make several matrices of slices of the rows");
        }
        return (long) length;
    }

    public Quantization quantization() {
        return quantization;
    }

    /** The array that this is a view of. Close that to free the memory. */
    public ByteArray blocks() {
        return bytes;
    }

    /**
     * One weight, exactly as llama.cpp decodes it, for kernels such as a look-up of embeddings. On the host each call is several
     * transfers, and slow.
     *
     * @param matrix its index in the batch, or zero if there is only one
     */
    public float get(int matrix, int row, int column) {
        return blocks.get(
                Objects.checkIndex(matrix, blocks.matrices()),
                Objects.checkIndex(row, blocks.rows()),
                Objects.checkIndex(column, blocks.columns()));
    }

    /** The weights for a kernel of your own, rounded to a format. Each tile's width must be a multiple of 32. */
    public TiledMatrix tiles(TiledMatrix.Format format) {
        return blocks.tiles(format);
    }
}

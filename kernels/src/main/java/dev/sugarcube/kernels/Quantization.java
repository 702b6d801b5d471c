package dev.sugarcube.kernels;

import dev.sugarcube.kernels.product.quantized.BlockFormat;

/** The formats of block-quantised weights, by the names and with the bytes that they have in GGUF files. */
public enum Quantization {
    /** 32 weights of 4 bits and their scale, in 18 bytes. */
    Q4_0(new BlockFormat.Q4()),
    /** 32 weights of 8 bits and their scale, in 34 bytes. */
    Q8_0(new BlockFormat.Q8()),
    /** 256 weights of 4 bits, with a scale and a minimum for each 32, in 144 bytes. */
    Q4_K(new BlockFormat.Q4K()),
    /** 256 weights of 6 bits, with a scale for each 16, in 210 bytes. */
    Q6_K(new BlockFormat.Q6K());

    @SuppressWarnings("ImmutableEnumChecker") // Each is a record without components.
    final BlockFormat format;

    Quantization(BlockFormat format) {
        this.format = format;
    }

    /** How many weights a block has. A row is made of whole blocks. */
    public int blockLength() {
        return format.blockLength();
    }

    public int blockBytes() {
        return format.blockBytes();
    }
}

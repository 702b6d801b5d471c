package dev.sugarcube.kernels.gguf;

import dev.sugarcube.kernels.product.quantized.BlockFormat;
import java.util.List;

/**
 * A type of GGUF's tensors.
 *
 * @param blockLength how many elements a block has, or zero if Sugarcube does not read this type
 */
public record GgmlType(String name, int blockLength, int blockBytes) {
    /** By their numbers in a file. A dash stands for one that is no longer used. */
    private static final List<String> NAMES =
            List.of(("F32 F16 Q4_0 Q4_1 - - Q5_0 Q5_1 Q8_0 Q8_1 Q2_K Q3_K Q4_K Q5_K Q6_K Q8_K"
                            + " IQ2_XXS IQ2_XS IQ3_XXS IQ1_S IQ4_NL IQ3_S IQ2_S IQ4_XS I8 I16 I32 I64 F64 IQ1_M BF16 - - - TQ1_0 TQ2_0"
                            + " - - - MXFP4 NVFP4 Q1_0")
                    .split(" "));

    static GgmlType of(int number) {
        String name = number >= 0 && number < NAMES.size() ? NAMES.get(number) : "-";
        return switch (name) {
            case "F32" -> new GgmlType(name, 1, Float.BYTES);
            case "F16", "BF16" -> new GgmlType(name, 1, Short.BYTES);
            case "Q4_0" -> of(name, new BlockFormat.Q4());
            case "Q8_0" -> of(name, new BlockFormat.Q8());
            case "Q4_K" -> of(name, new BlockFormat.Q4K());
            case "Q6_K" -> of(name, new BlockFormat.Q6K());
            case "-" -> new GgmlType("number " + Integer.toUnsignedString(number), 0, 0);
            default -> new GgmlType(name, 0, 0);
        };
    }

    private static GgmlType of(String name, BlockFormat format) {
        return new GgmlType(name, format.blockLength(), format.blockBytes());
    }

    public boolean isRead() {
        return blockLength > 0;
    }
}

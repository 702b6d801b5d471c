package dev.sugarcube.kernels.attention;

import dev.sugarcube.IntArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.attention.heads.Rules;
import org.jspecify.annotations.Nullable;

/** The options of a call, before they are checked against its tensors. */
public record Request(
        @Nullable Float scale,
        Rules rules,
        @Nullable IntParam length,
        @Nullable IntArray lengths,
        @Nullable Tensor<IntArray> pages) {
    public static final Request USUAL = new Request(null, Rules.NONE, null, null, null);

    public Request scaled(float factor) {
        return new Request(factor, rules, length, lengths, pages);
    }

    public Request with(Rules others) {
        return new Request(scale, others, length, lengths, pages);
    }

    public Request limited(@Nullable IntParam ofAll, @Nullable IntArray ofEach) {
        return new Request(scale, rules, ofAll, ofEach, pages);
    }

    public Request paged(Tensor<IntArray> table) {
        return new Request(scale, rules, length, lengths, table);
    }
}

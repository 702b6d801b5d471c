package dev.sugarcube.kernels.attention;

import dev.sugarcube.IntArray;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.attention.heads.Cache;
import dev.sugarcube.kernels.attention.heads.Rules;
import org.jspecify.annotations.Nullable;

/** The options of a call, before they are checked against its tensors. */
public record Request(
        @Nullable Float scale,
        Rules rules,
        Cache.@Nullable Lengths lengths,
        @Nullable Tensor<IntArray> pages) {
    public static final Request USUAL = new Request(null, Rules.NONE, null, null);

    public Request scaled(float factor) {
        return new Request(factor, rules, lengths, pages);
    }

    public Request with(Rules others) {
        return new Request(scale, others, lengths, pages);
    }

    public Request limited(Cache.Lengths others) {
        return new Request(scale, rules, others, pages);
    }

    public Request paged(Tensor<IntArray> table) {
        return new Request(scale, rules, lengths, table);
    }
}

package dev.sugarcube.kernels.attention.heads;

/** Whether a mask's answer may depend on the batch, and on the head. */
public record MaskReliance(boolean onBatch, boolean onHead) {
    public static final MaskReliance NONE = new MaskReliance(false, false);
}

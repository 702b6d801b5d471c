/** Ready kernels for Sugarcube: reductions, scans, sorts, matrix products and more. */
module dev.sugarcube.kernels {
    requires transitive dev.sugarcube;

    exports dev.sugarcube.kernels;

    // The compiler reads what kernels capture, so each package is open to it.
    opens dev.sugarcube.kernels to
            dev.sugarcube;
    opens dev.sugarcube.kernels.attention to
            dev.sugarcube;
    opens dev.sugarcube.kernels.attention.backward to
            dev.sugarcube;
    opens dev.sugarcube.kernels.attention.cpu to
            dev.sugarcube;
    opens dev.sugarcube.kernels.attention.heads to
            dev.sugarcube;
    opens dev.sugarcube.kernels.common to
            dev.sugarcube;
    opens dev.sugarcube.kernels.convolution to
            dev.sugarcube;
    opens dev.sugarcube.kernels.gguf to
            dev.sugarcube;
    opens dev.sugarcube.kernels.fft to
            dev.sugarcube;
    opens dev.sugarcube.kernels.histogram to
            dev.sugarcube;
    opens dev.sugarcube.kernels.product to
            dev.sugarcube;
    opens dev.sugarcube.kernels.product.operand to
            dev.sugarcube;
    opens dev.sugarcube.kernels.product.quantized to
            dev.sugarcube;
    opens dev.sugarcube.kernels.reduce to
            dev.sugarcube;
    opens dev.sugarcube.kernels.rows to
            dev.sugarcube;
    opens dev.sugarcube.kernels.scan to
            dev.sugarcube;
    opens dev.sugarcube.kernels.segments to
            dev.sugarcube;
    opens dev.sugarcube.kernels.sort to
            dev.sugarcube;
    opens dev.sugarcube.kernels.sparse to
            dev.sugarcube;
    opens dev.sugarcube.kernels.stream to
            dev.sugarcube;
    opens dev.sugarcube.kernels.transpose to
            dev.sugarcube;
    opens dev.sugarcube.kernels.types to
            dev.sugarcube;
}

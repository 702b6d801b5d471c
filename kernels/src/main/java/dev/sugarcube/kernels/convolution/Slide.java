package dev.sugarcube.kernels.convolution;

/**
 * How a window slides along one axis. A tap is one of its elements.
 *
 * @param origin the input's coordinate under the first tap of the first window, which is negative in the padding
 */
record Slide(int taps, int stride, int dilation, int origin) {
    static final Slide POINTWISE = new Slide(1, 1, 1, 0);

    /** The input's coordinate under the first tap of a window. */
    int start(int window) {
        return origin + window * stride;
    }

    int at(int window, int tap) {
        return start(window) + tap * dilation;
    }
}

package dev.sugarcube.kernels.convolution;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Unrolling;
import dev.sugarcube.kernels.product.Finish;

/** Picks the kernel for a convolution or a gradient. */
final class ConvolutionPlan {
    /** With fewer for each tap, tiles would be mostly empty. */
    private static final int MIN_GROUP_WEIGHTS = 48;

    private ConvolutionPlan() {}

    static <T extends Number> void forward(Launcher on, Layer<T> layer, Finish<T> finish) {
        if (hasTerms(on, layer, layer.out(), finish)) {
            Launcher writing = on.overwriting(layer.out());
            if (suitsProducts(on.device().info(), layer)) {
                ProductConvolution.forward(writing, layer, finish);
            } else {
                DirectConvolution.forward(writing, layer, finish);
            }
        }
    }

    static <T extends Number> void inputGradient(Launcher on, Layer<T> layer) {
        if (hasTerms(on, layer, layer.in(), new Finish.Unchanged<>())) {
            InputGradient.run(on, layer);
        }
    }

    static <T extends Number> void weightsGradient(Launcher on, Layer<T> layer) {
        if (hasTerms(on, layer, layer.weights(), new Finish.Unchanged<>())) {
            Launcher writing = on.overwriting(layer.weights());
            if (suitsProducts(on.device().info(), layer)) {
                ProductConvolution.weightsGradient(writing, layer);
            } else {
                DirectConvolution.weightsGradient(writing, layer);
            }
        }
    }

    private static boolean suitsProducts(DeviceInfo info, Layer<?> layer) {
        int channels = layer.groupChannels();
        // A copy with padded channels must have int indices.
        double padding = Math.ceil((double) channels / Images.NARROW_RUN) * Images.NARROW_RUN / channels;
        int largest = Math.max(
                layer.in().layout().elementCount(), layer.weights().layout().elementCount());
        return channels * layer.groupFilters() >= MIN_GROUP_WEIGHTS
                && Unrolling.suits(info)
                && padding * largest <= Integer.MAX_VALUE;
    }

    /** If any tensor is empty, all sums are zero, and this stores them. */
    private static <T extends Number> boolean hasTerms(
            Launcher on, Layer<T> layer, Tensor<?> result, Finish<T> finish) {
        if (!isEmpty(layer.in()) && !isEmpty(layer.weights()) && !isEmpty(layer.out())) {
            return true;
        }
        if (!isEmpty(result)) {
            Sweep.clear(on.overwriting(result), layer.type(), result, finish);
        }
        return false;
    }

    private static boolean isEmpty(Tensor<?> tensor) {
        return tensor.layout().elementCount() == 0;
    }
}

package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Comptime;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.ProductPlan;
import dev.sugarcube.kernels.product.TileOperand;
import dev.sugarcube.kernels.types.ElementType;
import java.util.OptionalInt;

/**
 * Convolution as a batch of products, one for each group: the output is the {@linkplain TiledMatrix#unfolded unfolded} input times
 * the weights, and the weights' gradient is the output's, transposed, times the unfolded input. Tensors that no matrix describes go
 * through copies.
 */
final class ProductConvolution {
    private static final int RUN_BYTES = 16;

    /** An image with fewer positions would leave its tiles mostly empty. */
    private static final int MIN_POSITIONS = 96;

    private static final int MIN_TILED_WINDOWS = 2048;
    private static final int MIN_TILED_CHANNELS = 64;

    private ProductConvolution() {}

    static <T extends Number> void forward(Launcher on, Layer<T> given, Finish<T> finish) {
        try (Scratch scratch = new Scratch(on)) {
            Repacking<T> repacking = new Repacking<>(on, given.type(), scratch);
            Layer<T> layer = given.withoutGaps();
            Layout out = layer.out().layout();
            boolean isPerImage = isMatrix(layer, true)
                    && Views.pixelStride(out).isEmpty()
                    && Views.positionStride(out).isPresent()
                    && layer.windows().count().value() >= MIN_POSITIONS;
            if (!isMatrix(layer, isPerImage)) {
                layer = withRuns(repacking, layer, tileType(layer, layer.weights()));
                layer = layer.withWeights(packedWeights(repacking, layer));
            }
            if (strideOfRows(out, isPerImage).isPresent()) {
                multiply(on, scratch, layer, isPerImage, finish);
                return;
            }
            boolean isPlain = finish instanceof Finish.Unchanged;
            ElementType<?> elements = isPlain ? ElementType.of(given.out().array()) : given.type();
            Tensor<?> sums = repacking.allocate(elements, Arguments.shape(out));
            multiply(on, scratch, layer.withOut(sums), false, new Finish.Unchanged<>());
            repacking.copy(sums, given.out(), finish);
        }
    }

    static <T extends Number> void weightsGradient(Launcher on, Layer<T> given) {
        try (Scratch scratch = new Scratch(on)) {
            Repacking<T> repacking = new Repacking<>(on, given.type(), scratch);
            Layer<T> layer = given.withoutGaps();
            ElementType<?> elements = tileType(layer, layer.out());
            if (!isMatrix(layer, false)) {
                layer = withRuns(repacking, layer, elements);
            }
            if (Views.pixelStride(layer.out().layout()).isEmpty() || !holds(layer.out(), elements)) {
                layer = layer.withOut(repacking.channelsLast(layer.out(), elements));
            }
            Tensor<?> gradient = given.weights();
            if (layer.groupChannels() == given.groupChannels()
                    && Views.termStride(gradient.layout()).isPresent()) {
                multiplyGradient(on, scratch, layer);
                return;
            }
            int[] shape = Arguments.shape(gradient);
            shape[1] = layer.groupChannels();
            Tensor<?> sums = repacking.allocate(ElementType.of(gradient.array()), shape);
            multiplyGradient(on, scratch, layer.withWeights(sums));
            repacking.copy(sums.slice(1, 0, given.groupChannels()), gradient, new Finish.Unchanged<>());
        }
    }

    /** Both factors of a product of tiles must have one type. */
    private static ElementType<?> tileType(Layer<?> layer, Tensor<?> other) {
        ElementType<?> own = ElementType.of(layer.in().array());
        return holds(other, own) && own.bytes() >= Short.BYTES ? own : layer.type();
    }

    private static boolean holds(Tensor<?> tensor, ElementType<?> elements) {
        return ElementType.of(tensor.array()).getClass() == elements.getClass();
    }

    /** Brings the input to a form that can be unfolded, which may add channels of zeros. */
    private static <T extends Number> Layer<T> withRuns(
            Repacking<T> repacking, Layer<T> layer, ElementType<?> elements) {
        Tensor<?> in = layer.in();
        int run = Math.max(RUN_BYTES / elements.bytes(), Images.RUN);
        if (holds(in, elements)
                && layer.groupChannels() % run == 0
                && Images.of(in).run() == run
                && unfolded(layer).isAligned()) {
            return layer;
        }
        int channels = Math.ceilDiv(layer.groupChannels(), run) * run;
        return layer.withIn(repacking.channelsLast(in, elements, layer.groups(), channels));
    }

    /** The weights as a matrix, with the input's type and channels. */
    private static Tensor<?> packedWeights(Repacking<?> repacking, Layer<?> layer) {
        Tensor<?> weights = layer.weights();
        ElementType<?> elements = ElementType.of(layer.in().array());
        if (layer.groupChannels() != weights.layout().size(1) || !holds(weights, elements)) {
            return repacking.channelsLast(weights, elements, 1, layer.groupChannels());
        }
        if (Views.termStride(weights.layout()).isPresent()) {
            return weights;
        }
        return weights.layout().stride(0) == 1 && layer.groupFilters() % Images.NARROW_RUN == 0
                ? repacking.filtersLast(weights)
                : repacking.channelsLast(weights, elements);
    }

    private static boolean isMatrix(Layer<?> layer, boolean isPerImage) {
        return layer.isPointwise()
                && strideOfRows(layer.in().layout(), isPerImage).isPresent();
    }

    private static OptionalInt strideOfRows(Layout images, boolean isPerImage) {
        return isPerImage ? Views.positionStride(images) : Views.pixelStride(images);
    }

    /** A row for each position, and a column for each channel of a group. */
    private static Matrix ofImages(Layer<?> layer, Tensor<?> tensor, boolean isPerImage) {
        Images images = Images.of(tensor);
        int channels = images.channels().size() / layer.groups();
        int stride = images.channels().stride();
        return new Matrix(
                tensor.array(),
                images.offset(),
                isPerImage ? images.images().stride() : 0,
                layer.groups() == 1 ? 0 : channels * stride,
                isPerImage ? layer.windows().count().value() : layer.windowCount(),
                strideOfRows(tensor.layout(), isPerImage).orElseThrow(),
                channels,
                channels == 1 ? 0 : stride);
    }

    /** A row for each filter of a group, and a column for each of its terms. */
    private static Matrix ofWeights(Layer<?> layer) {
        Layout layout = layer.weights().layout();
        int filters = layer.groupFilters();
        return new Matrix(
                layer.weights().array(),
                layout.offset(),
                0,
                layer.groups() == 1 ? 0 : filters * layout.stride(0),
                filters,
                filters == 1 ? 0 : layout.stride(0),
                layer.terms(),
                Views.termStride(layout).orElseThrow());
    }

    private static TiledMatrix unfolded(Layer<?> layer) {
        TiledMatrix.Slide[] slides = new TiledMatrix.Slide[layer.slides().count()];
        for (int axis = 0; axis < slides.length; axis++) {
            Slide slide = layer.slides().get(axis);
            int windows = layer.out().layout().size(Images.FIRST_AXIS + axis);
            slides[axis] =
                    new TiledMatrix.Slide(windows, slide.taps(), slide.stride(), slide.dilation(), slide.origin());
        }
        Tensor<?> in = layer.in();
        return TiledMatrix.unfolded(Tensor.of(in.array(), Views.secondAxisLast(in.layout())), layer.groups(), slides);
    }

    private static TiledMatrix tiles(Launcher on, Scratch scratch, Layer<?> layer, Matrix matrix) {
        Matrix aligned = TileOperand.aligned(on, scratch, matrix, 1, layer.groups());
        Layout layout = Layout.of(layer.groups(), aligned.rows(), aligned.columns())
                .withStrides(aligned.innerStride(), aligned.rowStride(), aligned.columnStride())
                .withOffset(aligned.offset());
        return TiledMatrix.of(Tensor.of(aligned.array(), layout));
    }

    private static <T extends Number> void multiply(
            Launcher on, Scratch scratch, Layer<T> layer, boolean isPerImage, Finish<T> own) {
        Matrix weights = ofWeights(layer).transposed();
        Matrix out = ofImages(layer, layer.out(), isPerImage);
        Finish<T> finish = own instanceof Finish.Unchanged ? own : Placed.of(layer, isPerImage, own);
        if (isPerImage || prefersPlainProduct(on, layer, layer.weights())) {
            Matrix in = ofImages(layer, layer.in(), isPerImage);
            int images = isPerImage ? layer.out().layout().size(0) : 1;
            ProductPlan.run(
                    on, new Product<>(layer.type(), in, weights, out, images, layer.groups(), finish, false, null));
        } else if (on.device().info().runsInJvm()) {
            CpuPanels.of(on, scratch, layer).multiply(weights, out, finish);
        } else {
            LayerProduct.run(on, layer, input(on, scratch, layer), tiles(on, scratch, layer, weights), out, finish);
        }
    }

    private static <T extends Number> void multiplyGradient(Launcher on, Scratch scratch, Layer<T> layer) {
        Matrix out = ofImages(layer, layer.out(), false).transposed();
        Matrix weights = ofWeights(layer);
        Finish<T> finish = new Finish.Unchanged<>();
        if (prefersPlainProduct(on, layer, layer.out())) {
            Matrix in = ofImages(layer, layer.in(), false);
            ProductPlan.run(on, new Product<>(layer.type(), out, in, weights, 1, layer.groups(), finish, false, null));
        } else if (on.device().info().runsInJvm()) {
            CpuPanels.of(on, scratch, layer).multiplyGradient(scratch, out.transposed(), weights);
        } else {
            LayerProduct.run(on, layer, tiles(on, scratch, layer, out), input(on, scratch, layer), weights, finish);
        }
    }

    /** Large pointwise layers on matrix units gain from the tiles that suit a layer. Others need the general product's kernels. */
    private static boolean prefersPlainProduct(Launcher on, Layer<?> layer, Tensor<?> other) {
        boolean isLarge = layer.windowCount() >= MIN_TILED_WINDOWS
                && Math.min(layer.groupChannels(), layer.groupFilters()) >= MIN_TILED_CHANNELS;
        return isMatrix(layer, false)
                && !(isLarge
                        && TileOperand.hasUnits(
                                on.device().info(), false, layer.in().array(), other.array()));
    }

    private static TiledMatrix input(Launcher on, Scratch scratch, Layer<?> layer) {
        return isMatrix(layer, false) ? tiles(on, scratch, layer, ofImages(layer, layer.in(), false)) : unfolded(layer);
    }

    /** Tells an epilogue the image, the channel and the position of a product's element. */
    private record Placed<T extends Number>(
            Finish<T> finish,
            int images,
            Divisor groups,
            int filters,
            Divisor positions,
            @Comptime boolean isPerImage) implements Finish<T> {
        static <T extends Number> Placed<T> of(Layer<T> layer, boolean isPerImage, Finish<T> finish) {
            return new Placed<>(
                    finish,
                    layer.out().layout().size(0),
                    Divisor.of(layer.groups()),
                    layer.groupFilters(),
                    layer.windows().count(),
                    isPerImage);
        }

        /** The clamp changes nothing, but proves the epilogue's checks. */
        @Override
        public Number apply(T sum, int batch, int row, int column) {
            int image = isPerImage ? groups.quotient(batch) : positions.quotient(row);
            return finish.apply(
                    sum,
                    Math.max(Math.min(image, images - 1), 0),
                    groups.remainder(batch) * filters + column,
                    isPerImage ? row : positions.remainder(row));
        }
    }
}

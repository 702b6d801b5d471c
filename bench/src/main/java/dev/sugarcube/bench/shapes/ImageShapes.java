package dev.sugarcube.bench.shapes;

import static dev.sugarcube.bench.library.Operand.Format.F16;
import static dev.sugarcube.bench.library.Operand.Format.F32;
import static dev.sugarcube.bench.shapes.SquareImages.Order.CHANNELS_FIRST;
import static dev.sugarcube.bench.shapes.SquareImages.Order.CHANNELS_LAST;

import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.shapes.ConvolutionShape.Result;
import dev.sugarcube.bench.shapes.ShapesBenchmark.Suite;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The convolutions of ResNet-50, and other layers of vision models. */
final class ImageShapes {
    private static final int BATCH = 64;

    private ImageShapes() {}

    static Stream<Benchmark> benchmarks() {
        Suite others = new Suite(
                "convolution-others",
                () -> "other layers of vision models",
                ImageShapes::others,
                List.of(new ResamplingShape(ResamplingShape.Kind.LINEAR, F32, CHANNELS_FIRST, 2, 3, 5)));
        return Stream.of(
                new ShapesBenchmark(suite(Result.OUTPUT), GpuDriver.CUDA, 0.85, 0),
                new ShapesBenchmark(suite(Result.OUTPUT), GpuDriver.VULKAN, 0.45, 0),
                new ShapesBenchmark(suite(Result.INPUT_GRADIENT), GpuDriver.CUDA, 0.6, 0),
                new ShapesBenchmark(suite(Result.INPUT_GRADIENT), GpuDriver.VULKAN, 0.45, 0),
                new ShapesBenchmark(suite(Result.WEIGHTS_GRADIENT), GpuDriver.CUDA, 0.6, 0),
                new ShapesBenchmark(suite(Result.WEIGHTS_GRADIENT), GpuDriver.VULKAN, 0.45, 0),
                new ShapesBenchmark(others, GpuDriver.CUDA, 0, 0),
                new ShapesBenchmark(others, GpuDriver.VULKAN, 0, 0));
    }

    private static Suite suite(Result result) {
        return new Suite(
                "convolution-" + Shape.word(result).replace('_', '-'),
                () -> "ResNet-50's convolutions, " + Shape.phrase(result),
                () -> residualNetwork(result),
                List.of(new ConvolutionShape(result, F16, CHANNELS_LAST, 2, 4, 5, 4, 3, 2, 2)));
    }

    /** Each of its 23 distinct layers, with the stride in the window of 3, as torchvision has it. */
    static List<Shape> residualNetwork(Result result) {
        List<Shape> shapes = new ArrayList<>(List.of(
                layer(result, 3, 224, 64, 7, 2),
                layer(result, 64, 56, 64, 1, 1),
                layer(result, 64, 56, 64, 3, 1),
                layer(result, 64, 56, 256, 1, 1),
                layer(result, 256, 56, 64, 1, 1)));
        for (int width = 128, side = 28; side >= 7; width *= 2, side /= 2) {
            shapes.add(layer(result, 2 * width, 2 * side, width, 1, 1));
            shapes.add(layer(result, width, 2 * side, width, 3, 2));
            shapes.add(layer(result, 2 * width, 2 * side, 4 * width, 1, 2));
            shapes.add(layer(result, width, side, 4 * width, 1, 1));
            shapes.add(layer(result, 4 * width, side, width, 1, 1));
            shapes.add(layer(result, width, side, width, 3, 1));
        }
        return shapes;
    }

    private static Shape layer(Result result, int channels, int side, int filters, int taps, int stride) {
        return new ConvolutionShape(result, F16, CHANNELS_LAST, BATCH, channels, side, filters, taps, stride, 1);
    }

    static List<Shape> others() {
        List<Shape> shapes = new ArrayList<>();
        for (Result result : Result.values()) {
            shapes.add(new ConvolutionShape(result, F16, CHANNELS_LAST, BATCH, 144, 56, 144, 3, 1, 144));
            shapes.add(new ConvolutionShape(result, F32, CHANNELS_FIRST, BATCH, 144, 56, 144, 3, 1, 144));
            shapes.add(new ConvolutionShape(result, F16, CHANNELS_FIRST, BATCH, 128, 28, 128, 3, 1, 1));
            shapes.add(new ConvolutionShape(result, F32, CHANNELS_FIRST, BATCH, 128, 28, 128, 3, 1, 1));
        }
        shapes.add(new ConvolutionShape(Result.OUTPUT, F16, CHANNELS_LAST, BATCH, 256, 28, 256, 3, 1, 32));
        shapes.add(new ConvolutionShape(Result.OUTPUT, F16, CHANNELS_LAST, 1, 256, 14, 256, 3, 1, 1));
        for (ResamplingShape.Kind kind : ResamplingShape.Kind.values()) {
            shapes.add(new ResamplingShape(kind, F16, CHANNELS_LAST, BATCH, 64, 112));
            shapes.add(new ResamplingShape(kind, F32, CHANNELS_FIRST, BATCH, 32, 112));
        }
        return shapes;
    }
}

package dev.sugarcube.kernels;

import static dev.sugarcube.kernels.Sample.Format.DOUBLE;
import static dev.sugarcube.kernels.Sample.Format.FLOAT;
import static dev.sugarcube.kernels.Sample.Format.HALF;
import static dev.sugarcube.kernels.Storage.CHANNELS_FIRST;
import static dev.sugarcube.kernels.Storage.CHANNELS_LAST;
import static dev.sugarcube.kernels.Storage.SCATTERED;
import static dev.sugarcube.kernels.Trials.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.Sample.Format;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

@SoftwareGpus({})
class ResizeTest {
    private final SplittableRandom random = Trials.random();

    private enum Mode {
        NEAREST,
        NEAREST_EXACT,
        LINEAR,
        LINEAR_ALIGNED;

        void resize(Launcher on, Tensor<?> in, Tensor<?> out) {
            switch (this) {
                case NEAREST -> Resize.nearest(on, in, out);
                case NEAREST_EXACT -> Resize.nearestExact(on, in, out);
                case LINEAR -> Resize.linear(on, in, out);
                case LINEAR_ALIGNED -> Resize.linearAligned(on, in, out);
            }
        }

        double source(double coordinate, int from, int to) {
            return switch (this) {
                case NEAREST -> Math.floor(coordinate * from / to);
                case NEAREST_EXACT -> Math.floor((coordinate + 0.5) * from / to);
                case LINEAR -> Math.clamp((coordinate + 0.5) * from / to - 0.5, 0, from - 1);
                case LINEAR_ALIGNED -> to == 1 ? 0 : coordinate * (from - 1) / (to - 1);
            };
        }
    }

    private record Form(Format type, Storage storage, int channels, int rank) {}

    private void check(Device gpu, Form form, int[] inShape, int[] outShape) {
        Sample in = form.storage().sample(gpu, random, form.type(), inShape);
        Sample out = form.storage().sample(gpu, random, form.type(), outShape);
        for (Mode mode : Mode.values()) {
            mode.resize(gpu, in.tensor, out.tensor);
            out.readBack();
            double tolerance = form.type() == DOUBLE ? 1e-13 : 1e-6;
            Sample.forEachPosition(
                    outShape,
                    position -> out.assertNear(
                            blend(mode, in, position.clone(), 2, position, outShape), tolerance, position));
        }
    }

    private static double blend(Mode mode, Sample in, int[] at, int axis, int[] position, int[] outShape) {
        if (axis == at.length) {
            return in.at(at);
        }
        double source = mode.source(position[axis], in.tensor.layout().size(axis), outShape[axis]);
        at[axis] = (int) Math.floor(source);
        double low = blend(mode, in, at, axis + 1, position, outShape);
        at[axis] = (int) Math.ceil(source);
        return source % 1 == 0 ? low : low + source % 1 * (blend(mode, in, at, axis + 1, position, outShape) - low);
    }

    private int[] randomShape(Form form) {
        int[] shape = new int[form.rank() + 2];
        Arrays.setAll(shape, axis -> axis == 0 ? 2 : axis == 1 ? form.channels() : random.nextInt(1, 9));
        return shape;
    }

    @OnEveryDevice
    void imagesOfRandomShapes(Device gpu) {
        for (Form form : Trials.some(
                gpu,
                new Form(FLOAT, CHANNELS_FIRST, 3, 2),
                new Form(DOUBLE, SCATTERED, 5, 3),
                new Form(HALF, CHANNELS_LAST, 16, 2))) {
            for (int round = 0; round < 6; round++) {
                check(gpu, form, randomShape(form), randomShape(form));
            }
        }
    }

    @OnEveryDevice
    void longAxesKeepExactCoordinates(Device gpu) {
        check(gpu, new Form(FLOAT, CHANNELS_FIRST, 1, 1), new int[] {1, 1, 70_001}, new int[] {1, 1, 31_013});
    }

    @Test
    void anInfinityReachesOnlyItsNeighbours() {
        try (Device cpu = Sugarcube.open("cpu")) {
            float infinity = Float.POSITIVE_INFINITY;
            Tensor<FloatArray> out = Tensor.of(cpu.floats(5), Layout.of(1, 1, 5));
            Resize.linearAligned(cpu, Tensor.of(cpu.floats(new float[] {1, 2, infinity}), Layout.of(1, 1, 3)), out);
            assertThat(out.array().toArray()).containsExactly(1, 1.5f, 2, infinity, infinity);
        }
    }

    @Test
    void argumentsThatDoNotFitAreNamed() {
        try (Device cpu = Sugarcube.open("cpu")) {
            Tensor<FloatArray> in = Tensor.of(cpu.floats(8), Layout.of(1, 2, 4));
            Tensor<FloatArray> out = Tensor.of(cpu.floats(8), Layout.of(1, 2, 4));
            Resize.linear(cpu, in, out.slice(2, 0, 0));
            assertRefused(() -> Resize.linear(cpu, in.slice(2, 0, 0), out), "and so no element");
            assertRefused(() -> Resize.nearest(cpu, in, out.reshape(1, 4, 2)), "out has shape [1, 4, 2], but in");
            assertRefused(() -> Resize.nearest(cpu, in, in), "out overlaps in");
        }
    }
}

package dev.sugarcube.kernels.rows;

import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Flushing;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.types.RealType;

/** Softmax of each line, with the maximum subtracted so that no exponential overflows. */
public final class RowSoftmax {
    private RowSoftmax() {}

    public static <T extends Number> void along(Launcher on, RealType<T> type, Tensor<?> in, Tensor<?> out, int axis) {
        if (on.device().info().runsInJvm()) {
            CpuSoftmax.along(on, in, out, axis);
            return;
        }
        RowKernel.map(on.overwriting(out), type, Arguments.apart(in, out), Arguments.apart(out, in), axis, 2, team -> {
            Row<T> scores = team.read();
            T max = scores.reduce(new Monoid<>(type, type.cast(Float.NEGATIVE_INFINITY), type::max));
            Row<T> weights = scores.map((score, _) -> type.exp(Flushing.minus(type, score, max)));
            T scale = type.dividedBy(type.cast(1), weights.reduce(Flushing.sum(type)));
            team.write(weights.map((weight, _) -> type.times(weight, scale)));
        });
    }
}

package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Kernel1D;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.convolution.Spots.Spot;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.RealType;
import java.io.Serializable;

/**
 * Computes each spot of an output in one item.
 *
 * @param finish takes an image, a channel and a position
 */
record Sweep<T extends Number>(RealType<T> type, Spots spots, Body<T> body, Finish<T> finish) implements Kernel1D {
    interface Body<T> extends Serializable {
        /** The values start as zeros. */
        void compute(Spot spot, Cells<T> values);
    }

    static <T extends Number> void run(Launcher on, RealType<T> type, Spots spots, Body<T> body, Finish<T> finish) {
        on.forEach(spots.count(), new Sweep<>(type, spots, body, finish));
    }

    static <T extends Number> void run(Launcher on, RealType<T> type, Spots spots, Body<T> body) {
        run(on, type, spots, body, new Finish.Unchanged<>());
    }

    /** Stores what the finish makes of zeros. */
    static <T extends Number> void clear(Launcher on, RealType<T> type, Tensor<?> out, Finish<T> finish) {
        run(on, type, Spots.of(on, out, Images.of(out)), (_, _) -> {}, finish);
    }

    @Override
    public void run(int number) {
        Spot spot = spots.get(number);
        Cells<T> values = type.local(spots.width());
        body.compute(spot, values);
        spots.store(type, spot, values, finish);
    }
}

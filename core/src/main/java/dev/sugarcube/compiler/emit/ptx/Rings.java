package dev.sugarcube.compiler.emit.ptx;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.TileOp;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a kernel's rings of stages, each of which is known by the array that holds its state. */
final class Rings {
    private Rings() {}

    static List<LocalArray> allIn(Kernel kernel) {
        return with(TileOp.OPEN, kernel);
    }

    static List<LocalArray> withTensorCopies(Kernel kernel) {
        return with(TileOp.COPY_TENSOR, kernel);
    }

    private static List<LocalArray> with(TileOp op, Kernel kernel) {
        return Regions.all(kernel.body(), TileStep.class).stream()
                .filter(step -> step.op() == op)
                .map(step -> requireNonNull(of(step)))
                .distinct()
                .toList();
    }

    /** The ring that a step acts on, if any. */
    static @Nullable LocalArray of(TileStep step) {
        return switch (step.op()) {
            case OPEN, ARRIVE, AWAIT, RELEASE -> step.array(0);
            case COPY_TENSOR -> step.array(1);
            default -> null;
        };
    }
}

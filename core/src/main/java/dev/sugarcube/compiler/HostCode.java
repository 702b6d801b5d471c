package dev.sugarcube.compiler;

import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.emit.jvm.JvmKernel;
import dev.sugarcube.compiler.emit.jvm.JvmTarget;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.groups.GroupChecks;

/** A kernel that cannot fail, compiled to run on the calling thread with no device. */
public final class HostCode {
    private final Shape shape;
    private final JvmKernel code;

    public HostCode(Kernel kernel) {
        this.shape = kernel.shape();
        GroupChecks.requireUniformCollectives(kernel);
        Target target = new JvmTarget();
        LoweredKernel lowered = PassRunner.PLAIN.lower(target, kernel, Effect.of(kernel), false);
        this.code = JvmKernel.load(
                PassRunner.PLAIN.compile(target, lowered.kernel(), lowered.signature(), Arithmetic.EXACT, false));
    }

    /** Runs all items in turn. The Java arrays are the buffers, by index. */
    void run(long[] scalars, Object[] arrays) {
        JvmKernel kernel = code.fresh();
        int[] starts = new int[arrays.length];
        int columns = (int) scalars[Scalar.WIDTH.index()] / Math.max(shape.groupSize(), 1);
        for (int row = 0; row < scalars[Scalar.HEIGHT.index()]; row++) {
            kernel.run(scalars, arrays, starts, 0, columns, row);
        }
    }
}

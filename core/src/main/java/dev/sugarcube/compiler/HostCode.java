package dev.sugarcube.compiler;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.jvm.JvmKernel;
import dev.sugarcube.compiler.emit.jvm.JvmTarget;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.control.DeadCode;
import dev.sugarcube.compiler.lower.groups.GroupChecks;

/** A kernel that cannot fail, compiled to run on the calling thread with no device. */
public final class HostCode {
    private final Shape shape;
    private final JvmKernel code;

    public HostCode(Kernel kernel) {
        this.shape = kernel.shape();
        GroupChecks.requireUniformMeetings(kernel);
        Kernel placed = shape.isGrouped()
                ? DeadCode.remove(GroupChecks.forOneThread(kernel).kernel())
                : kernel;
        Signature signature = Signature.of(placed, Math.max(shape.groupSize(), 1));
        this.code = JvmKernel.load(new JvmTarget().compile(placed, signature, Arithmetic.EXACT, false));
    }

    /** Runs all items in turn. The Java arrays are the buffers, by index. */
    public void run(long[] scalars, Object[] arrays) {
        JvmKernel kernel = code.fresh();
        int[] starts = new int[arrays.length];
        int columns = (int) scalars[Scalar.WIDTH.index()] / Math.max(shape.groupSize(), 1);
        for (int row = 0; row < scalars[Scalar.HEIGHT.index()]; row++) {
            kernel.run(scalars, arrays, starts, 0, columns, row);
        }
    }
}

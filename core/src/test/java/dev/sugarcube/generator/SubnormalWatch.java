package dev.sugarcube.generator;

import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.Subnormals;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/**
 * Finds the items that meet a subnormal float, by running a twin of the kernel in which every float passes through
 * {@link #watch}. The generator marks the floats; the marks become calls in the twin and vanish from the kernel.
 */
public final class SubnormalWatch {
    private static final String OPEN = "/*<*/";
    private static final String CLOSE = "/*>*/";
    private static final ThreadLocal<Boolean> MET = ThreadLocal.withInitial(() -> false);

    private SubnormalWatch() {}

    /** Called by twins, which another class loader defines. */
    public static float watch(float value) {
        if (Subnormals.mayBeFlushed(value)) {
            MET.set(true);
        }
        return value;
    }

    static String mark(Primitive type, String expression) {
        return type == Primitive.FLOAT ? OPEN + expression + CLOSE : expression;
    }

    static String withoutWatch(String markedSource) {
        return markedSource.replace(OPEN, "").replace(CLOSE, "");
    }

    /** Compiles the twins of the kernels, and returns a function that finds the affected items of any one. */
    static Function<RandomKernel, BitSet> affectedItems(List<RandomKernel> kernels) {
        var twins = new CompiledBatch(kernels, kernel -> withWatch(kernel.markedSource()));
        return kernel -> {
            var affected = new BitSet();
            JavaRun.of(kernel, captures -> recording(twins.factory(kernel).apply(captures), affected), kernel.items());
            return affected;
        };
    }

    private static String withWatch(String markedSource) {
        return markedSource
                .replace(OPEN, SubnormalWatch.class.getName() + ".watch(")
                .replace(CLOSE, ")");
    }

    private static Kernel1D recording(Kernel1D twin, BitSet affected) {
        return item -> {
            MET.set(false);
            try {
                twin.run(item);
            } finally {
                affected.set(item, MET.get());
            }
        };
    }
}

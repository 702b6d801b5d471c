package dev.sugarcube.generator;

import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.Subnormals;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Finds the items that meet a subnormal, by running a twin of the kernel in which every float and double passes through
 * {@link #watch}. The generator marks the floats; the marks become calls in the twin and vanish from the kernel.
 */
public final class SubnormalWatch {
    private static final String OPEN = "/*<*/";
    private static final String CLOSE = "/*>*/";
    private static final ThreadLocal<Set<Primitive>> MET = ThreadLocal.withInitial(HashSet::new);

    private SubnormalWatch() {}

    /** Called by twins, which another class loader defines. */
    public static float watch(float value) {
        if (Subnormals.mayBeFlushed(value)) {
            MET.get().add(Primitive.FLOAT);
        }
        return value;
    }

    public static double watch(double value) {
        if (Subnormals.mayBeFlushed(value)) {
            MET.get().add(Primitive.DOUBLE);
        }
        return value;
    }

    static String mark(Primitive type, String expression) {
        return type == Primitive.FLOAT || type == Primitive.DOUBLE ? OPEN + expression + CLOSE : expression;
    }

    static String withoutWatch(String markedSource) {
        return markedSource.replace(OPEN, "").replace(CLOSE, "");
    }

    /** Compiles the twins of the kernels, and returns a function that finds the affected items of any one. */
    static Function<RandomKernel, BitSet> affectedItems(List<RandomKernel> kernels, Set<Primitive> flushed) {
        var twins = new CompiledBatch(kernels, kernel -> withWatch(kernel.markedSource()));
        return kernel -> {
            var affected = new BitSet();
            JavaRun.of(
                    kernel,
                    captures -> recording(twins.factory(kernel).apply(captures), flushed, affected),
                    kernel.items());
            return affected;
        };
    }

    private static String withWatch(String markedSource) {
        return markedSource
                .replace(OPEN, SubnormalWatch.class.getName() + ".watch(")
                .replace(CLOSE, ")");
    }

    private static Kernel1D recording(Kernel1D twin, Set<Primitive> flushed, BitSet affected) {
        return item -> {
            MET.get().clear();
            try {
                twin.run(item);
            } finally {
                affected.set(item, !Collections.disjoint(MET.get(), flushed));
            }
        };
    }
}

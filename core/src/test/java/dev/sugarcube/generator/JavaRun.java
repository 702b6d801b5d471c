package dev.sugarcube.generator;

import dev.sugarcube.Kernel1D;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;

/** What plain Java makes of a kernel: the captures afterwards, and what each item threw. */
record JavaRun(Map<String, Object> captures, NavigableMap<Integer, RuntimeException> faults) {
    static JavaRun of(RandomKernel kernel, Function<Map<String, Object>, Kernel1D> factory, int items) {
        var run = new JavaRun(kernel.newCaptures(), new TreeMap<>());
        Kernel1D lambda = factory.apply(run.captures());
        for (int item = 0; item < items; item++) {
            try {
                lambda.run(item);
            } catch (ArithmeticException
                    | ArrayIndexOutOfBoundsException
                    | IllegalStateException
                    | NullPointerException fault) {
                run.faults().put(item, fault);
            }
        }
        return run;
    }
}

package dev.sugarcube.compiler.lower;

import dev.sugarcube.compiler.ir.Kernel;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;

/**
 * A named rewrite from IR to IR. It returns the very kernel that it was given if it has nothing to do.
 *
 * @param name as dumps and logs show it; by convention that of the class which does the work
 */
public record Pass(String name, BiFunction<Kernel, PassContext, Kernel> rewrite) {
    /** A pass that needs nothing but the kernel. */
    public static Pass of(String name, UnaryOperator<Kernel> rewrite) {
        return new Pass(name, (kernel, _) -> rewrite.apply(kernel));
    }

    /** The same pass, skipped unless the condition holds when its turn comes. */
    public Pass onlyIf(BiPredicate<Kernel, PassContext> condition) {
        return new Pass(
                name, (kernel, context) -> condition.test(kernel, context) ? rewrite.apply(kernel, context) : kernel);
    }

    @Override
    public String toString() {
        return name;
    }
}

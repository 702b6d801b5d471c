package dev.sugarcube.kernels.common;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.KernelEffects;
import dev.sugarcube.Launcher;
import dev.sugarcube.RecordArray;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;

/** Refuses the lambdas that would race with a call's own kernels, or make its result depend on the order of its work. */
public record LambdaChecks(Launcher on, Arguments arguments) {
    /** The compiler knows nothing of what it holds. */
    private static final IntParam ANY = new IntParam(0);

    /** The lambda may be called for an index in any order and more than once. */
    public void requireHarmless(String name, KernelEffects effects, String outputName, DeviceArray output) {
        requireHarmless(name, effects, outputName, Arguments.line(output));
    }

    public void requireHarmless(String name, KernelEffects effects, String outputName, Tensor<?> output) {
        if (effects.mayWriteArrays()) {
            requireUnwritten(name, effects, outputName, output);
        }
        requireNoWrites(name, effects);
        if (effects.mayRead(output)) {
            throw arguments.refusal(
                    name + " may read " + outputName + ", which the call is writing",
                    "give " + outputName + " an array of its own, or let " + name + " read a slice that leaves it out");
        }
    }

    public void requireHarmless(String name, KernelEffects effects, String outputName, RecordArray<?> output) {
        output.columns().forEach(column -> requireHarmless(name, effects, outputName, column));
    }

    public void requireNoWrites(String name, KernelEffects effects) {
        if (effects.mayWriteArrays()) {
            throw arguments.refusal(
                    name + " writes an array, but it is called in any order, and may be called again",
                    "do those writes in a launch of their own");
        }
    }

    public void requireUnwritten(String name, KernelEffects effects, String arrayName, Tensor<?> tensor) {
        if (effects.mayWrite(tensor)) {
            throw arguments.refusal(
                    name + " may write " + arrayName, "leave " + arrayName + " to the call, and return the value");
        }
    }

    public <T extends Number> void requireMonoid(
            ElementType<T> type, T identity, Operator<T> combiner, boolean commutes, Tensor<?> out) {
        KernelEffects effects = on.effectsOf(1, 1, (_, _) -> combiner.combine(unknown(type), unknown(type)));
        requireHarmless("the combiner", effects, "out", out);
        if (effects.isPure()) {
            new MonoidLaws<>(arguments, type, identity, combiner).require(commutes);
        }
    }

    /** For a combiner without an identity. As for a monoid, one of longs is not tried. */
    public <T extends Number> void requireAssociative(ElementType<T> type, Operator<T> combiner) {
        if (!(type.zero() instanceof Long)
                && on.effectsOf(1, 1, (_, _) -> combiner.combine(unknown(type), unknown(type)))
                        .isPure()) {
            new MonoidLaws<>(arguments, type, type.zero(), combiner).requireAssociative();
        }
    }

    /** A value that the compiler knows nothing of. As the kernel runs, its words are zeros. */
    public static <T> T unknown(Packing<T> packing) {
        return packing.assemble(_ -> ANY.get());
    }
}

package dev.sugarcube.kernels.stream;

import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;
import java.util.function.Supplier;

/** Where the JVM runs a lambda that belongs on the device, this keeps it from the host's stale copy of kept data. */
final class HostSteps {
    private HostSteps() {}

    /** One of the last steps of a reduction, which is worth a launch only if the host would get it wrong. */
    static <A> A compute(Launcher on, Packing<A> packing, Supplier<A> step) {
        if (!isStale(on, Emitter.of(_ -> step.get()))) {
            return step.get();
        }
        Download.Words<A> result = new Download.Words<>(packing, 1);
        on.forEach(1, i -> result.set(step.get(), i));
        return result.get(0);
    }

    /** The same for a step whose result may be of any class. */
    static <A> A compute(Launcher on, Supplier<A> step) {
        Emitter<A> result = Emitter.of(_ -> step.get());
        if (!isStale(on, result)) {
            return step.get();
        }
        return compute(on, Packings.of(on, result).orElseThrow(() -> stale("results of reduce")), step);
    }

    /** Precedes a download of objects that the JVM makes again from their origins. */
    static void requireFresh(Launcher on, Packing<?> packing) {
        if (packing instanceof Traced.Recipe<?, ?>) {
            requireFresh(on, "results of map", Pipe.exampleOf(packing));
        }
    }

    /** @param example gives objects that the device cannot store */
    static void requireFresh(Launcher on, String objects, Emitter<?> example) {
        if (isStale(on, example)) {
            throw stale(objects);
        }
    }

    private static boolean isStale(Launcher on, Emitter<?> example) {
        return on.seesKeptChanges(note -> example.probe(LambdaChecks.unknown(ElementType.ints()), note::accept));
    }

    private static IllegalArgumentException stale(String objects) {
        return new Arguments("Parallel")
                .refusal(
                        "the " + objects
                                + " must be computed on the JVM, but they depend on kept data that kernels have written",
                        "sync the keep scope first, or let them be numbers, enum constants or records of those");
    }
}

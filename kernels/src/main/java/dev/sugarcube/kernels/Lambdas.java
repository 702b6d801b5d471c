package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.KernelEffects;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import java.util.Objects;

/** Refuses the lambdas that would race with a call's own kernels, or make its result depend on the order of its work. */
record Lambdas(Launcher on, Arguments arguments) {
    /** The compiler knows nothing of what it holds. */
    private static final IntParam ANY = new IntParam(0);

    /** The lambda may be called for an index in any order and more than once. */
    void requireHarmless(String name, KernelEffects effects, String outputName, DeviceArray output) {
        requireHarmless(name, effects, outputName, Arguments.line(output));
    }

    void requireHarmless(String name, KernelEffects effects, String outputName, Tensor<?> output) {
        if (effects.mayWriteArrays()) {
            requireUnwritten(name, effects, outputName, output);
            throw arguments.refusal(
                    name + " writes an array, but it is called in any order, and may be called again",
                    "do those writes in a launch of their own");
        }
        if (effects.mayRead(output)) {
            throw arguments.refusal(
                    name + " may read " + outputName + ", which the call is writing",
                    "give " + outputName + " an array of its own, or let " + name + " read a slice that leaves it out");
        }
    }

    private void requireUnwritten(String name, KernelEffects effects, String arrayName, Tensor<?> tensor) {
        if (effects.mayWrite(tensor)) {
            throw arguments.refusal(
                    name + " may write " + arrayName, "leave " + arrayName + " to the call, and return the value");
        }
    }

    <T extends Number> void requireMonoid(
            ElementType<T> type, T identity, Combiner<T> combiner, boolean commutes, Tensor<?> out) {
        Objects.requireNonNull(combiner, "combiner");
        KernelEffects effects = on.effectsOf(
                1, 1, (_, _) -> combiner.combine(type.assemble(_ -> ANY.get()), type.assemble(_ -> ANY.get())));
        requireHarmless("the combiner", effects, "out", out);
        if (effects.isPure()) {
            new Laws<>(arguments, type, identity, combiner).require(commutes);
        }
    }

    /** Takes the tensors of a product that has passed its other checks. */
    void requireEpilogue(Product<?> product, Tensor<?> a, Tensor<?> b) {
        if (product.rows() == 0 || product.columns() == 0 || product.batches() == 0) {
            return;
        }
        String name = "the epilogue";
        KernelEffects effects = effectsOfEpilogue(product);
        Matrix out = product.out();
        Tensor<?> outputs = Tensor.of(
                out.array(),
                Layout.of(product.outerCount(), product.innerCount(), out.rows(), out.columns())
                        .withStrides(out.outerStride(), out.innerStride(), out.rowStride(), out.columnStride())
                        .withOffset(out.offset()));
        if (effects.mayWriteArrays()) {
            requireUnwritten(name, effects, "out", outputs);
            requireUnwritten(name, effects, "a", a);
            requireUnwritten(name, effects, "b", b);
        }
        if (!effects.readsOnlyOwnElementOf(outputs)) {
            throw arguments.refusal(
                    name + " may read other elements of out than the one that it replaces",
                    "compute that element's index from batch, row and column alone, and read any others from a copy");
        }
    }

    private <T extends Number> KernelEffects effectsOfEpilogue(Product<T> product) {
        Finish<T> finish = product.finish();
        int rows = product.rows();
        RealType<T> type = product.type();
        return on.effectsOf(product.columns(), product.batches() * rows, (column, line) -> {
            T sum = type.assemble(_ -> ANY.get());
            finish.apply(sum, line / rows, line % rows, column);
        });
    }
}

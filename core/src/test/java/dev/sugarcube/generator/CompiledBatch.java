package dev.sugarcube.generator;

import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.Toolchain;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Kernels compiled by one run of a compiler. */
final class CompiledBatch {
    private final ClassLoader loader;

    CompiledBatch(List<RandomKernel> kernels, Function<RandomKernel, String> source) {
        this(Toolchain.USUAL, kernels, source);
    }

    CompiledBatch(Toolchain toolchain, List<RandomKernel> kernels, Function<RandomKernel, String> source) {
        this.loader = toolchain.build(kernels.stream().collect(Collectors.toMap(RandomKernel::className, source)));
    }

    @SuppressWarnings("unchecked") // RandomKernel declares every class so.
    Function<Map<String, Object>, Kernel1D> factory(RandomKernel kernel) {
        try {
            return loader.loadClass(kernel.className())
                    .asSubclass(Function.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot load " + kernel.className(), e);
        }
    }
}

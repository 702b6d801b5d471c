package dev.sugarcube.compiler.ir.verify;

import dev.sugarcube.compiler.ir.Kernel;

/** A kernel that has passed the {@link Verifier}. Emitters accept nothing else. */
public final class VerifiedKernel {
    private final Kernel kernel;

    VerifiedKernel(Kernel kernel) {
        this.kernel = kernel;
    }

    public Kernel kernel() {
        return kernel;
    }
}

package dev.sugarcube.compiler;

import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.verify.Verifier;
import dev.sugarcube.compiler.lower.Pass;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.groups.GridMapping;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs a target's passes, and can verify, time and show the IR after each. */
public final class PassRunner {
    /** Hears of each pass that has rewritten the kernel. */
    public interface Listener {
        Listener NONE = (_, _, _) -> {};

        void ran(Pass pass, Kernel result, long nanos);
    }

    /** Verifies only what goes to the emitter, as every runner does. */
    public static final PassRunner PLAIN = new PassRunner(false, Listener.NONE);

    private final boolean verifiesEach;
    private final Listener listener;

    /** The kernel after each run of passes so far, if this runner shares them. */
    private final @Nullable Map<List<Pass>, Kernel> shared;

    public PassRunner(boolean verifiesEach, Listener listener) {
        this(verifiesEach, listener, null);
    }

    private PassRunner(boolean verifiesEach, Listener listener, @Nullable Map<List<Pass>, Kernel> shared) {
        this.verifiesEach = verifiesEach;
        this.listener = listener;
        this.shared = shared;
    }

    /** A runner that compiles one kernel with one arithmetic for several targets, and runs their common first passes once. */
    PassRunner sharing() {
        return new PassRunner(verifiesEach, listener, new HashMap<>());
    }

    /** Runs the launch stage. It takes whether the device cuts launches into slices. */
    public LoweredKernel lower(Target target, Kernel item, List<Effect> effects, boolean sliced) {
        requireMatrixUnits(target, item);
        verify(item, "specialization");
        GridMapping mapping = GridMapping.of(item, effects, target::hasWideAccess, target.meansToCombine());
        PassContext context = PassContext.forLaunch(item, mapping, sliced);
        Kernel kernel = run(target.passes().launch(), context);
        return new LoweredKernel(
                kernel,
                Signature.of(kernel, mapping.groupSize(), mapping.accumulations()),
                mapping,
                context.failures(),
                context.slices(kernel));
    }

    static void requireMatrixUnits(Target target, Kernel item) {
        if (!target.drives(item.shape().matrixUnits().kind()) && item.hasTileSteps()) {
            throw new Diagnostic(
                            "The kernel's tiles are compiled for matrix units that " + target.extension() + " lacks",
                            item.site(),
                            "see KernelCode, which compiles them for each language.")
                    .toRefusal();
        }
    }

    /** Runs the code stage on a kernel that needs no more of the launch stage, and emits it. */
    public byte[] compile(Target target, Kernel kernel, Signature signature, Arithmetic arithmetic, boolean withLines) {
        PassContext context = PassContext.of(kernel, arithmetic, signature.sharedBindings());
        return target.emit(Verifier.verify(run(target.passes().code(), context)), signature, context, withLines);
    }

    /** Takes the context's source through the passes. */
    public Kernel run(List<Pass> passes, PassContext context) {
        Kernel kernel = context.source();
        for (int i = 0; i < passes.size(); i++) {
            Pass pass = passes.get(i);
            Kernel before = kernel;
            kernel = shared == null
                    ? run(pass, before, context)
                    : shared.computeIfAbsent(passes.subList(0, i + 1), _ -> run(pass, before, context));
        }
        return kernel;
    }

    @SuppressWarnings("ReferenceEquality") // A pass that does nothing returns its input.
    private Kernel run(Pass pass, Kernel before, PassContext context) {
        long start = System.nanoTime();
        Kernel after = pass.rewrite().apply(before, context);
        if (after != before) {
            listener.ran(pass, after, System.nanoTime() - start);
            verify(after, pass.name());
        }
        return after;
    }

    private void verify(Kernel kernel, String step) {
        try {
            if (verifiesEach) {
                Verifier.verify(kernel);
            }
        } catch (IllegalStateException e) {
            throw new IllegalStateException("After " + step + ": " + e.getMessage(), e);
        }
    }
}

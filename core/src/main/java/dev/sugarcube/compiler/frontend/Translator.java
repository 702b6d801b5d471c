package dev.sugarcube.compiler.frontend;

import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Kernel2D;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.heap.LocalArrays;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.ir.verify.Verifier;
import dev.sugarcube.headroom.Headroom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns one kernel object into a {@link Program}, or refuses it. */
public final class Translator {
    private static final int MIN_STACK_BYTES = 256;

    private Translator() {}

    /** Evaluates the kernel again until no speculation fails. */
    static Program translate(
            Object kernel, Shape shape, boolean fastMath, DeviceViews views, SpeculationLog speculations) {
        // Calling large methods is a last resort. If that fails too, the size is still the cause.
        KernelCompileException tooLarge = null;
        // Where data cannot be packed and specializing on it fails too, the first refusal names the field.
        Map<Site, Refusal> causes = new HashMap<>();
        while (true) {
            Evaluation evaluation = new Evaluation(views, speculations, shape, fastMath);
            evaluation.ir().at(new Site(new StackTraceElement(kernel.getClass().getName(), "run", null, -1), null));
            try {
                return evaluate(evaluation, kernel, shape, speculations);
            } catch (SpeculationLog.Restart _) {
                // The log now rules out the guess that failed.
            } catch (Refusal latest) {
                Site site = evaluation.ir().site();
                if (latest.isOwnCause()) {
                    causes.putIfAbsent(site, latest);
                }
                tooLarge = retry(
                        evaluation,
                        speculations,
                        causes.getOrDefault(site, latest)
                                .at(site, evaluation.inlinedClasses())
                                .toRefusal(),
                        evaluation.heap().budget.isSpent(),
                        tooLarge);
            } catch (KernelCompileException tooManyOperations) {
                tooLarge = retry(evaluation, speculations, tooManyOperations, true, tooLarge);
            } catch (LinkageError e) {
                throw new Diagnostic(
                                "The kernel uses a class that cannot be loaded or initialized: "
                                        + (e instanceof ExceptionInInitializerError && e.getCause() != null
                                                ? e.getCause()
                                                : e),
                                evaluation.ir().site(),
                                "correct that class's static initializer, or put what it needs on the class path.")
                        .toRefusal();
            } catch (StackOverflowError _) {
                Headroom.requireAmpleStack();
                if (!evaluation.markRecursion()) {
                    throw tooDeep(evaluation.ir().site());
                }
            }
        }
    }

    /** Throws unless another evaluation may do better. Returns the first refusal that has made calls of large methods. */
    private static @Nullable KernelCompileException retry(
            Evaluation evaluation,
            SpeculationLog speculations,
            KernelCompileException refusal,
            boolean isOfSize,
            @Nullable KernelCompileException first) {
        if ((isOfSize && evaluation.markRecursion()) || speculations.retreat()) {
            return first;
        }
        if (isOfSize && evaluation.markLargeMethods()) {
            return Objects.requireNonNullElse(first, refusal);
        }
        throw Objects.requireNonNullElse(first, refusal);
    }

    /**
     * The refusal of a kernel that the compiler's recursion cannot follow on the calling thread's stack.
     *
     * @throws StackOverflowError if the caller has left so little that the kernel is not to blame
     */
    public static KernelCompileException tooDeep(Site site) {
        Headroom.requireAmpleStack();
        return new Diagnostic(
                        "The kernel's calls or branches nest too deeply to compile",
                        site,
                        "flatten the code, or launch from a thread with a larger stack (-Xss).")
                .toRefusal();
    }

    private static Program evaluate(Evaluation evaluation, Object object, Shape shape, SpeculationLog speculations) {
        Builder ir = evaluation.ir();
        Heap heap = evaluation.heap();
        List<Stmt> body = ir.region(() -> {
            State state = State.empty();
            Operand root = heap.captures.root(object);
            Operand column = new Primitive(ir.position(Coordinate.COLUMN));
            if (shape.isGrouped()) {
                Operand item = heap.create(state, new Kind.Plain(Item.class), List.of());
                String descriptor = "(" + Item.class.descriptorString() + ")V";
                evaluation.callVirtual(state, Linker.resolve(GridKernel.class, "run", descriptor), List.of(root, item));
            } else if (shape.dimensions() == 1) {
                evaluation.callVirtual(state, Linker.resolve(Kernel1D.class, "run", "(I)V"), List.of(root, column));
            } else {
                Operand row = new Primitive(ir.position(Coordinate.ROW));
                evaluation.callVirtual(
                        state, Linker.resolve(Kernel2D.class, "run", "(II)V"), List.of(root, column, row));
            }
        });
        evaluation.limitNesting(body);
        Kernel kernel = new Kernel(Objects.requireNonNullElse(heap.budget.firstSite(), ir.site()), shape, false, body);
        ir.at(kernel.site());
        fitStack(kernel, evaluation.stack(), speculations);
        boolean overlaps = heap.captures.arrays.settleOverlaps(Effect.of(kernel));
        Kernel verified = Verifier.verify(heap.recordColumns.trim(new Kernel(kernel.site(), shape, overlaps, body)))
                .kernel();
        return new Program(
                verified,
                heap.captures.plan(verified),
                heap.recordColumns.arrays(),
                evaluation.allowsFastMath(),
                new TrustedCode(evaluation.inlinedClasses()),
                heap.probedClasses);
    }

    /** Shrinks the stack of the kernel's recursions, if that lets its arrays fit every device. */
    private static void fitStack(Kernel kernel, LocalArray stack, SpeculationLog speculations) {
        long bytes = kernel.privateBytes();
        long room = speculations.stackBytes - (bytes - LocalArrays.PORTABLE_BYTES);
        if (bytes > LocalArrays.PORTABLE_BYTES
                && room >= MIN_STACK_BYTES
                && kernel.localArrays().contains(stack)) {
            speculations.stackBytes = (int) room;
            throw new SpeculationLog.Restart();
        }
    }
}

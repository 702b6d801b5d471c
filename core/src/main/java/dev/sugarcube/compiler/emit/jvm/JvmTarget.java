package dev.sugarcube.compiler.emit.jvm;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.emit.jvm.blocks.BlockPlan;
import dev.sugarcube.compiler.emit.jvm.jdk.VectorApi;
import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import dev.sugarcube.compiler.ir.verify.Verifier;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.Pass;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.PassList;
import dev.sugarcube.compiler.lower.Passes;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.control.LeaveSsa;
import dev.sugarcube.compiler.lower.memory.AddStarts;
import dev.sugarcube.compiler.lower.memory.ScalarizeArrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** JVM bytecode. Each kernel becomes a class with a loop of its own, so HotSpot compiles and vectorises each alone. */
public record JvmTarget() implements Target {
    private static final Pass LOWER_ATOMICS = Passes.lowerAtomics(
            atomic -> atomic.op() == AtomicOp.ADD && atomic.memory().element() != Element.BOOLEAN, false);
    private static final PassList PASSES = new PassList(
            Passes.launchOnCpu(),
            List.of(
                    Passes.OUTLINE_METHODS,
                    LOWER_ATOMICS,
                    Pass.of("AddStartsIfAny", AddStarts::applyIfAny),
                    Passes.LEAVE_SSA,
                    Pass.of("ScalarizeArrays", JvmTarget::scalarize)));

    /**
     * A second class for a kernel that has been through the launch stage, which runs its items or else its innermost
     * loops in blocks. There is none if that would gain nothing.
     */
    public static Optional<byte[]> vectorized(Kernel lowered) {
        boolean hasVectorApi = VectorApi.isPresent();
        Kernel kernel = LOWER_ATOMICS.rewrite().apply(lowered, PassContext.of(lowered, Arithmetic.EXACT));
        Kernel offset = scalarize(LeaveSsa.apply(AddStarts.apply(kernel)));
        BlockPlan items = lowered.shape().isGrouped() ? null : BlockPlan.ofItems(offset, hasVectorApi);
        // A group's variables would be shared by two versions, and so seem to outlive their loops.
        kernel = items != null || lowered.shape().isGrouped()
                ? offset
                : scalarize(LeaveSsa.apply(AddStarts.applyIfAny(kernel)));
        Map<Label, BlockEmitter> loops = new LinkedHashMap<>();
        for (Loop loop : items != null ? List.<Loop>of() : Regions.all(kernel.body(), Loop.class)) {
            BlockPlan plan = BlockPlan.of(kernel, loop, hasVectorApi);
            if (plan != null) {
                loops.put(loop.label(), new BlockEmitter(plan, "loop" + loops.size(), hasVectorApi));
            }
        }
        if (items == null && loops.isEmpty()) {
            return Optional.empty();
        }
        VerifiedKernel verified = Verifier.verify(kernel);
        try {
            return Optional.of(JvmEmitter.emit(
                    verified, false, items == null ? null : new BlockEmitter(items, "items", hasVectorApi), loops));
        } catch (IllegalArgumentException e) {
            System.getLogger("dev.sugarcube")
                    .log(
                            System.Logger.Level.DEBUG,
                            "The vector code of the kernel at " + kernel.site().frame() + " does not fit a class.",
                            e);
            return Optional.empty();
        }
    }

    /** HotSpot keeps only locals in registers, and a local does not last from one call of an outlined method to the next. */
    private static Kernel scalarize(Kernel kernel) {
        return kernel.bodies().stream().allMatch(Outline::fitsOneMethod) ? ScalarizeArrays.apply(kernel) : kernel;
    }

    @Override
    public String extension() {
        return "class";
    }

    @Override
    public Set<Feature> features() {
        return EnumSet.complementOf(EnumSet.of(Feature.NATIVE_BYTE_DOTS));
    }

    @Override
    public String toText(byte[] code) {
        return Disassembler.print(code);
    }

    @Override
    public boolean isGrid() {
        return false;
    }

    @Override
    public boolean hasWideAccess(Element element) {
        return false;
    }

    @Override
    public boolean drives(MatrixUnits.Kind units) {
        return units == MatrixUnits.Kind.CPU;
    }

    @Override
    public PassList passes() {
        return PASSES;
    }

    @Override
    public byte[] emit(VerifiedKernel kernel, Signature signature, PassContext context, boolean withLines) {
        try {
            return JvmEmitter.emit(kernel, withLines);
        } catch (IllegalArgumentException e) {
            throw new Diagnostic(
                            "The kernel is too large for one JVM class once its calls are inlined: " + e.getMessage(),
                            kernel.kernel().site(),
                            "replace repeated calls by loops, or split the work into several launches.")
                    .toRefusal();
        }
    }
}

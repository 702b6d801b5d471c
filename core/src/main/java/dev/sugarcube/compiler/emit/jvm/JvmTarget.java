package dev.sugarcube.compiler.emit.jvm;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import dev.sugarcube.compiler.ir.verify.Verifier;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.control.LeaveSsa;
import dev.sugarcube.compiler.lower.memory.AddStarts;
import dev.sugarcube.compiler.lower.memory.LowerAtomics;
import java.util.EnumSet;
import java.util.Set;

/** JVM bytecode. Each kernel becomes a class with a loop of its own, so HotSpot compiles and vectorises each alone. */
public record JvmTarget() implements Target {
    /** A larger kernel is not bound by memory, and a second copy of it would only cost compile time. */
    private static final int MAX_VERSIONED_STATEMENTS = 150;

    @Override
    public String extension() {
        return "class";
    }

    @Override
    public Set<Feature> features() {
        return EnumSet.allOf(Feature.class);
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
    public byte[] compile(Kernel kernel, Signature signature, Arithmetic arithmetic, boolean withLines) {
        Kernel retrying = LowerAtomics.apply(kernel, atomic -> atomic.op() == AtomicOp.ADD);
        VerifiedKernel lowered = Verifier.verify(LeaveSsa.apply(addStarts(retrying)));
        try {
            return JvmEmitter.emit(lowered, withLines);
        } catch (IllegalArgumentException e) {
            throw new Diagnostic(
                            "The kernel is too large for one JVM class once its calls are inlined: " + e.getMessage(),
                            kernel.site(),
                            "replace repeated calls by loops, or split the work into several launches.")
                    .toRefusal();
        }
    }

    /** HotSpot vectorises a loop only if its arrays share one index, so whole arrays get a version with no offsets. */
    private static Kernel addStarts(Kernel kernel) {
        Builder ir = new Builder();
        return kernel.withBody(ir.region(() -> {
            Value starts = Constant.of(0);
            for (Buffer buffer : kernel.buffers()) {
                starts = buffer.equals(Buffer.FAULTS)
                        ? starts
                        : ir.binary(BinaryOp.OR, starts, ir.emit(new Start(buffer)));
            }
            boolean versioned = Regions.size(kernel.body()) <= MAX_VERSIONED_STATEMENTS;
            ir.branch(
                    versioned ? ir.compare(Relation.EQUAL, starts, Constant.of(0)) : Constant.FALSE,
                    () -> new AddStarts(ir, Buffer.FAULTS::equals).append(kernel.body()),
                    () -> new AddStarts(ir, _ -> true).append(kernel.body()));
        }));
    }
}

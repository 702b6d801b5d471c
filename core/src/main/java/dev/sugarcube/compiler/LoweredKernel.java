package dev.sugarcube.compiler;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Failure;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.control.DeadCode;
import dev.sugarcube.compiler.lower.control.ReportFaults;
import dev.sugarcube.compiler.lower.groups.GridMapping;
import dev.sugarcube.compiler.lower.groups.GridSlices;
import dev.sugarcube.compiler.lower.groups.GroupChecks;
import dev.sugarcube.compiler.lower.memory.WidenAccesses;
import java.util.List;

/** A variant as a target takes it: its failures write a record, and on a GPU its items are spread over a grid. */
public record LoweredKernel(Kernel kernel, Signature signature, GridMapping mapping, List<Failure> failures) {
    public static LoweredKernel of(Variant variant, Target target) {
        GridMapping mapping = GridMapping.of(variant.kernel(), variant.effects(), target::hasWideAccess);
        Kernel item = variant.kernel();
        requireMatrixUnits(item, target);
        ReportFaults.Result reported;
        Kernel kernel;
        if (!item.shape().isGrouped()) {
            reported = ReportFaults.apply(item);
            kernel = DeadCode.remove(target.isGrid() ? mapping.apply(reported.kernel()) : reported.kernel());
            kernel = WidenAccesses.apply(kernel, target::wideLanes);
        } else if (target.isGrid()) {
            reported = GroupChecks.forGpu(item, target::wideLanes);
            kernel = DeadCode.remove(mapping.apply(reported.kernel()));
        } else {
            reported = GroupChecks.forOneThread(item);
            kernel = DeadCode.remove(reported.kernel());
        }
        return new LoweredKernel(kernel, Signature.of(kernel, mapping.groupSize()), mapping, reported.failures());
    }

    /** The same, for a device whose launches are cut into slices. */
    public LoweredKernel sliced(GridSlices slices) {
        Kernel rewritten = slices.apply(kernel);
        return new LoweredKernel(rewritten, Signature.of(rewritten, mapping.groupSize()), mapping, failures);
    }

    static void requireMatrixUnits(Kernel item, Target target) {
        if (!target.drives(item.shape().matrixUnits().kind()) && item.hasTileSteps()) {
            throw new Diagnostic(
                            "The kernel's tiles are compiled for matrix units that " + target.extension() + " lacks",
                            item.site(),
                            "see KernelCode, which compiles them for each language.")
                    .toRefusal();
        }
    }

    /** The target's code, marked with the Java lines. */
    public byte[] codeWithLines(Target target, Arithmetic arithmetic) {
        return target.compile(kernel, signature, arithmetic, true);
    }
}

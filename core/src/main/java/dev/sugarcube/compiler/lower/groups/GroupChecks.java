package dev.sugarcube.compiler.lower.groups;

import dev.sugarcube.compiler.analysis.Collective;
import dev.sugarcube.compiler.analysis.Uniformity;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.lower.control.DeadCode;
import dev.sugarcube.compiler.lower.control.IfConversion;
import dev.sugarcube.compiler.lower.control.LeaveSsa;
import dev.sugarcube.compiler.lower.control.Reconverge;
import dev.sugarcube.compiler.lower.control.ReportFaults;
import dev.sugarcube.compiler.lower.control.StructureExits;
import dev.sugarcube.compiler.lower.memory.WidenAccesses;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Function;

/** The checks and rewrites of a kernel whose items work in groups. */
public final class GroupChecks {
    /** WebGPU counts each shared array in whole multiples of this. */
    private static final int SHARED_GRANULE = 16;

    private GroupChecks() {}

    /** How much of a device's shared memory is left for a kernel's arrays. */
    public static int usableSharedBytes(int deviceBytes) {
        return deviceBytes - GroupScratch.BYTES;
    }

    /** Refuses a kernel in which part of a group or a subgroup may wait for the rest in vain. */
    public static void requireUniformMeetings(Kernel kernel) {
        if (Collective.isIn(kernel.body())) {
            Uniformity.require(structure(kernel));
        }
    }

    /** Refuses a kernel at the shared array that takes it over a device's limit. */
    public static void requireSharedMemory(Kernel kernel, int deviceBytes) {
        int limit = usableSharedBytes(deviceBytes);
        long bytes = 0;
        Site culprit = null;
        for (Allocate allocate : new LinkedHashSet<>(Regions.all(kernel.body(), Allocate.class))) {
            long own = (long) Math.max(1, allocate.array().length())
                    * allocate.array().element().bytes();
            bytes += Math.ceilDiv(own, SHARED_GRANULE) * SHARED_GRANULE;
            culprit = culprit == null && bytes > limit ? allocate.site() : culprit;
        }
        if (culprit != null) {
            throw new Diagnostic(
                            "The kernel's shared arrays take " + bytes + " bytes: this device's limit is " + limit,
                            culprit,
                            "use smaller tiles, or reuse one array; DeviceInfo.maxSharedBytes() gives the limit.")
                    .toRefusal();
        }
    }

    /** Leaves a GPU's own barriers and exchanges, and no failure. It takes the widths of {@link WidenAccesses}. */
    public static ReportFaults.Result forGpu(Kernel kernel, Function<Element, List<Integer>> widths) {
        if (!Collective.isIn(kernel.body())) {
            return ReportFaults.apply(WidenAccesses.apply(kernel, widths));
        }
        // Alignments can be shown only in SSA.
        Kernel joined = Reconverge.apply(DeadCode.remove(IfConversion.apply(kernel)));
        Kernel wide = WidenAccesses.apply(RelaxBarriers.apply(ZeroSharedArrays.apply(joined)), widths);
        GroupScratch scratch = new GroupScratch();
        ReportFaults.Result contained = ReportFaults.canFail(wide.body())
                ? ContainFaults.apply(structure(wide), scratch)
                : new ReportFaults.Result(wide, List.of());
        return new ReportFaults.Result(
                scratch.prepare(LowerExchanges.apply(contained.kernel(), scratch)), contained.failures());
    }

    /** Leaves code that does a whole group's work on one thread, and no failure. */
    public static ReportFaults.Result forOneThread(Kernel kernel) {
        return LoopOverItems.perGroup(structure(ZeroSharedArrays.apply(Reconverge.apply(kernel))));
    }

    private static Kernel structure(Kernel kernel) {
        return StructureExits.apply(LeaveSsa.apply(Reconverge.apply(kernel)));
    }
}

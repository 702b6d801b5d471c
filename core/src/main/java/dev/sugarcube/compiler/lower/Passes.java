package dev.sugarcube.compiler.lower;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.arithmetic.ConvertHalves;
import dev.sugarcube.compiler.lower.arithmetic.ExpandByteDots;
import dev.sugarcube.compiler.lower.arithmetic.FuseDivisions;
import dev.sugarcube.compiler.lower.arithmetic.GuardSubnormals;
import dev.sugarcube.compiler.lower.arithmetic.InlineMath;
import dev.sugarcube.compiler.lower.arithmetic.JavaSemantics;
import dev.sugarcube.compiler.lower.arithmetic.SplitLongs;
import dev.sugarcube.compiler.lower.arithmetic.UnrollDivisions;
import dev.sugarcube.compiler.lower.calls.CutChains;
import dev.sugarcube.compiler.lower.calls.OutlineMethods;
import dev.sugarcube.compiler.lower.calls.ShareCallees;
import dev.sugarcube.compiler.lower.control.IfConversion;
import dev.sugarcube.compiler.lower.control.LeaveSsa;
import dev.sugarcube.compiler.lower.control.LimitNesting;
import dev.sugarcube.compiler.lower.control.MergeExits;
import dev.sugarcube.compiler.lower.control.Reconverge;
import dev.sugarcube.compiler.lower.control.ReportFaults;
import dev.sugarcube.compiler.lower.control.StructureExits;
import dev.sugarcube.compiler.lower.groups.ContainFaults;
import dev.sugarcube.compiler.lower.groups.GridSlices;
import dev.sugarcube.compiler.lower.groups.LoopOverItems;
import dev.sugarcube.compiler.lower.groups.LowerExchanges;
import dev.sugarcube.compiler.lower.groups.RelaxBarriers;
import dev.sugarcube.compiler.lower.groups.ZeroSharedArrays;
import dev.sugarcube.compiler.lower.memory.CarryLongSums;
import dev.sugarcube.compiler.lower.memory.LowerAtomics;
import dev.sugarcube.compiler.lower.memory.WidenAccesses;
import dev.sugarcube.compiler.lower.updates.ThreadCombiner;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;

/** The passes that several targets share, and the launch stages of GPUs and of the CPU. */
public final class Passes {
    public static final Pass DEAD_CODE = Pass.of("DeadCode", DeadCode::remove);
    public static final Pass OUTLINE_METHODS =
            Pass.of("OutlineMethods", kernel -> OutlineMethods.apply(kernel, OutlineMethods.ALLOWANCE));
    public static final Pass MERGE_EXITS = Pass.of("MergeExits", MergeExits::apply);
    public static final Pass LEAVE_SSA = Pass.of("LeaveSsa", LeaveSsa::apply);
    public static final Pass STRUCTURE_EXITS = Pass.of("StructureExits", StructureExits::apply);
    public static final Pass JAVA_SEMANTICS =
            Pass.of("JavaSemantics", kernel -> JavaSemantics.apply(kernel, _ -> false));
    public static final Pass GUARD_SUBNORMALS = withArithmetic("GuardSubnormals", GuardSubnormals::apply);
    public static final Pass UNROLL_DIVISIONS = withArithmetic("UnrollDivisions", UnrollDivisions::apply);
    public static final Pass FUSE_DIVISIONS = withArithmetic("FuseDivisions", FuseDivisions::apply);
    public static final Pass CONVERT_HALVES = withArithmetic("ConvertHalves", ConvertHalves::apply);
    public static final Pass EXPAND_BYTE_DOTS = Pass.of("ExpandByteDots", ExpandByteDots::apply);

    private static final Pass RECONVERGE = Pass.of("Reconverge", Reconverge::apply);
    private static final Pass ZERO_SHARED_ARRAYS = Pass.of("ZeroSharedArrays", ZeroSharedArrays::apply);
    private static final Pass REPORT_FAULTS =
            new Pass("ReportFaults", (kernel, context) -> context.keepFailures(ReportFaults.apply(kernel)));

    private static final BiPredicate<Kernel, PassContext> GROUPED =
            (kernel, _) -> kernel.shape().isGrouped();

    private Passes() {}

    /**
     * A GPU's launch stage. It leaves no failure, and only the GPU's own barriers, exchanges and coordinates.
     *
     * @param wideLanes the numbers of elements that are worth one wide access, the largest first
     *
     */
    public static List<Pass> launchOnGpu(Function<Memory, List<Integer>> wideLanes) {
        BiPredicate<Kernel, PassContext> collective = (_, context) -> context.hasCollectives();
        BiPredicate<Kernel, PassContext> mayHang = collective.and((kernel, _) -> ReportFaults.canFail(kernel.body()));
        Pass widenAccesses = Pass.of("WidenAccesses", kernel -> WidenAccesses.apply(kernel, wideLanes));
        return List.of(
                Pass.of("IfConversion", IfConversion::apply).onlyIf(collective),
                DEAD_CODE.onlyIf(collective),
                RECONVERGE.onlyIf(collective),
                ZERO_SHARED_ARRAYS.onlyIf(collective),
                Pass.of("RelaxBarriers", RelaxBarriers::apply).onlyIf(collective),
                // Alignment can be proved only in SSA.
                widenAccesses.onlyIf(GROUPED),
                RECONVERGE.onlyIf(mayHang),
                LEAVE_SSA.onlyIf(mayHang),
                STRUCTURE_EXITS.onlyIf(mayHang),
                new Pass(
                                "ContainFaults",
                                (kernel, context) -> context.keepFailures(ContainFaults.apply(kernel, context.scratch)))
                        .onlyIf(mayHang),
                new Pass("LowerExchanges", (kernel, context) -> LowerExchanges.apply(kernel, context.scratch))
                        .onlyIf(collective),
                new Pass("GroupScratch", (kernel, context) -> context.scratch.prepare(kernel)).onlyIf(collective),
                REPORT_FAULTS.onlyIf(collective.negate()),
                new Pass("GridMapping", (kernel, context) -> context.mapping().apply(kernel)),
                DEAD_CODE,
                widenAccesses.onlyIf(GROUPED.negate()),
                new Pass("GridSlices", (kernel, context) -> {
                    GridSlices slices = context.slices(kernel);
                    return slices == null ? kernel : slices.apply(kernel);
                }));
    }

    /** The CPU's launch stage. It leaves no failure, and code that does a whole group's work on one thread. */
    public static List<Pass> launchOnCpu() {
        return List.of(
                EXPAND_BYTE_DOTS,
                RECONVERGE.onlyIf(GROUPED),
                ZERO_SHARED_ARRAYS.onlyIf(GROUPED),
                RECONVERGE.onlyIf(GROUPED),
                LEAVE_SSA.onlyIf(GROUPED),
                STRUCTURE_EXITS.onlyIf(GROUPED),
                new Pass("LoopOverItems", (kernel, context) -> context.keepFailures(LoopOverItems.perGroup(kernel)))
                        .onlyIf(GROUPED),
                REPORT_FAULTS.onlyIf(GROUPED.negate()),
                new Pass(
                        "ThreadCombiner",
                        (kernel, context) ->
                                ThreadCombiner.apply(kernel, context.mapping().accumulations())),
                DEAD_CODE);
    }

    /** Refuses a kernel that uses any other feature. */
    public static Pass requireFeatures(Set<Feature> features) {
        return Pass.of("RequireFeatures", kernel -> {
            if (features.size() < Feature.values().length) {
                Feature.require(kernel, features);
            }
            return kernel;
        });
    }

    /** Turns float atomics into loops, but for native sums in buffers. A GPU's minimum and maximum mishandle NaNs. */
    public static Pass lowerAtomics(Set<Feature> features) {
        return lowerAtomics(
                atomic -> atomic.type().isInteger()
                        || (atomic.op() == AtomicOp.ADD
                                && features.contains(
                                        atomic.type() == Type.F32
                                                ? Feature.NATIVE_FLOAT_ATOMICS
                                                : Feature.NATIVE_DOUBLE_ATOMICS)
                                && atomic.memory() instanceof Buffer),
                true);
    }

    /** Turns into loops the atomics that the target has no instruction for. */
    public static Pass lowerAtomics(Predicate<Expr.Atomic> isInstruction, boolean isGpu) {
        return withArithmetic(
                "LowerAtomics",
                (kernel, arithmetic) ->
                        LowerAtomics.apply(kernel, isInstruction, isGpu, arithmetic.keepsSubnormalDoubles()));
    }

    public static Pass inlineMath(Set<Feature> features) {
        return inlineMath(new InlineMath.Means(features.contains(Feature.DOUBLE), false));
    }

    public static Pass inlineMath(InlineMath.Means means) {
        return withArithmetic("InlineMath", (kernel, arithmetic) -> InlineMath.apply(kernel, arithmetic, means));
    }

    /** Does nothing on a device that has atomics on longs. */
    public static Pass carryLongSums(Set<Feature> features) {
        return Pass.of(
                "CarryLongSums",
                kernel -> features.contains(Feature.LONG_ATOMICS) ? kernel : CarryLongSums.apply(kernel));
    }

    /** Does nothing on a device that has longs. */
    public static Pass splitLongs(Set<Feature> features) {
        return Pass.of("SplitLongs", kernel -> features.contains(Feature.LONG) ? kernel : SplitLongs.apply(kernel));
    }

    /** Keeps a driver that inlines every call from adding more than so many statements for one subroutine. */
    public static Pass shareCallees(int maxGrowth) {
        return Pass.of("ShareCallees", kernel -> ShareCallees.apply(kernel, maxGrowth));
    }

    /** Cuts each long chain of checks into pieces of so many. */
    public static Pass cutChains(int exitsInPiece) {
        return Pass.of("CutChains", kernel -> CutChains.apply(kernel, exitsInPiece));
    }

    /** Refuses a kernel whose branches and loops nest deeper. */
    public static Pass limitNesting(int limit) {
        return Pass.of("LimitNesting", kernel -> LimitNesting.apply(kernel, limit, _ -> false));
    }

    private static Pass withArithmetic(String name, BiFunction<Kernel, Arithmetic, Kernel> rewrite) {
        return new Pass(name, (kernel, context) -> rewrite.apply(kernel, context.arithmetic()));
    }
}

package dev.sugarcube.compiler.emit.spirv;

import dev.sugarcube.compiler.emit.ArgumentBlock;
import dev.sugarcube.compiler.emit.ShaderPasses;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.PassList;
import dev.sugarcube.compiler.lower.Passes;
import dev.sugarcube.compiler.lower.memory.WidenAccesses;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import dev.sugarcube.compiler.lower.updates.GroupCombiner;
import java.util.List;
import java.util.Set;

/**
 * SPIR-V 1.5 for Vulkan 1.2, with buffers passed by address.
 *
 * @param floatModes the execution modes that the device supports
 * @param pushConstantBytes the most that can be passed as push constants
 * @param hasMemoryModel whether Vulkan's memory model is enabled, with its device scope
 */
public record SpirvTarget(
        Set<Feature> features,
        List<FloatMode> floatModes,
        int pushConstantBytes,
        Subgroups subgroups,
        boolean hasMemoryModel,
        Quirks quirks)
        implements Target {
    /** The specification allows 1,023 levels. */
    private static final int MAX_NESTING = 1000;

    /** By its timings, NVIDIA's driver leaves a multiprocessor shared memory for only two groups with large tables. */
    private static final int NVIDIA_GROUP_SIZE = 1024;

    /**
     * How a device runs subgroups, and the groups that they make up.
     *
     * @param reconverge whether it can promise them what all devices promise groups: to meet where a branch ends
     * @param needNoWait whether their lanes always run in step. Lavapipe's do, and it would make the whole group wait.
     * @param leastLanes the fewest that a driver may choose, up to 32; one if they cannot shuffle and ballot
     * @param sharedBytes the most shared memory that their group can have
     */
    public record Subgroups(
            boolean reconverge, boolean needNoWait, int leastLanes, int sharedBytes, int maxGroupSize) {}

    /** A demand on floats of one width. Without these, a driver may assume that there are no NaNs or signed zeros. */
    public record FloatMode(Kind kind, Type type) {
        public enum Kind {
            KEEP_SPECIAL_VALUES,
            KEEP_SUBNORMALS,
            ROUND_TO_EVEN
        }
    }

    @Override
    public String extension() {
        return "spv";
    }

    @Override
    public String toText(byte[] code) {
        return Disassembler.print(code);
    }

    @Override
    public boolean isGrid() {
        return true;
    }

    @Override
    public boolean drives(MatrixUnits.Kind units) {
        return units == MatrixUnits.Kind.COOPERATIVE;
    }

    @Override
    public boolean hasLongIndices() {
        return features.contains(Feature.LONG);
    }

    @Override
    public boolean hasWideAccess(Element element) {
        return true;
    }

    @Override
    public GroupCombiner.Means meansToCombine() {
        return new GroupCombiner.Means(
                subgroups.reconverge() || subgroups.needNoWait() ? subgroups.leastLanes() : 1,
                features.contains(Feature.LONG_ATOMICS),
                subgroups.sharedBytes(),
                quirks.includes(Quirks.NVIDIA) && subgroups.maxGroupSize() >= NVIDIA_GROUP_SIZE
                        ? NVIDIA_GROUP_SIZE
                        : 0);
    }

    private static List<Integer> wideLanes(Element element) {
        return element.bytes() == Long.BYTES ? List.of(2) : List.of(4, 2);
    }

    @Override
    public PassList passes() {
        return new PassList(
                Passes.launchOnGpu(WidenAccesses.ofBuffers(SpirvTarget::wideLanes)),
                PassList.concat(
                        ShaderPasses.toStructuredCode(
                                features, quirks, List.of(Passes.carryLongSums(features), Passes.splitLongs(features))),
                        List.of(Passes.limitNesting(MAX_NESTING))));
    }

    @Override
    public byte[] emit(VerifiedKernel kernel, Signature signature, PassContext context, boolean withLines) {
        boolean isRough = context.takesAnyRounding();
        // In Metal's language NoContraction is a call that is never optimised, and its products lose a zero's sign.
        boolean forbidsContraction = !isRough && !quirks.includes(Quirks.MOLTEN_VK);
        return SpirvEmitter.emit(kernel, signature, isRough ? withAnyRounding() : this, forbidsContraction, withLines);
    }

    /** NVIDIA has its quick division only in a module that does not ask to round to even. */
    private SpirvTarget withAnyRounding() {
        List<FloatMode> others = floatModes.stream()
                .filter(mode -> mode.kind() != FloatMode.Kind.ROUND_TO_EVEN)
                .toList();
        return new SpirvTarget(features, others, pushConstantBytes, subgroups, hasMemoryModel, quirks);
    }

    public ArgumentBlock arguments(Signature signature) {
        return new ArgumentBlock(signature, pushConstantBytes);
    }
}

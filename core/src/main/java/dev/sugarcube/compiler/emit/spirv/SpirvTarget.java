package dev.sugarcube.compiler.emit.spirv;

import dev.sugarcube.compiler.emit.ArgumentBlock;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.GpuLowering;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.arithmetic.FastMath;
import dev.sugarcube.compiler.lower.arithmetic.SplitLongs;
import dev.sugarcube.compiler.lower.quirks.Nesting;
import dev.sugarcube.compiler.lower.quirks.RoundProducts;
import java.util.List;
import java.util.Set;

/**
 * SPIR-V 1.5 for Vulkan 1.2, with buffers passed by address.
 *
 * @param floatModes the execution modes that the device supports
 * @param pushConstantBytes the most that can be passed as push constants
 */
public record SpirvTarget(
        Set<Feature> features,
        List<FloatMode> floatModes,
        int pushConstantBytes,
        Nesting nesting,
        Subgroups subgroups,
        Driver driver)
        implements Target {
    /**
     * What takes the code.
     *
     * @param hasMemoryModel whether Vulkan's memory model is enabled, with its device scope
     * @param isMetal whether the code is translated to Metal's language, as by MoltenVK
     */
    public record Driver(boolean hasMemoryModel, boolean isMetal) {}

    /**
     * How a device runs subgroups.
     *
     * @param reconverge whether it can promise them what all devices promise groups: to meet where a branch ends
     * @param needNoWait whether their lanes always run in step. Lavapipe's do, and it would make the whole group wait.
     */
    public record Subgroups(boolean reconverge, boolean needNoWait) {}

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
    public List<Integer> wideLanes(Element element) {
        return element.bytes() == Long.BYTES ? List.of(2) : List.of(4, 2);
    }

    @Override
    public byte[] compile(Kernel kernel, Signature signature, Arithmetic arithmetic, boolean withLines) {
        boolean isRough = arithmetic.fastMath() && FastMath.takesAnyRounding(kernel);
        Kernel instructions = GpuLowering.toInstructions(kernel, features, arithmetic);
        if (!features.contains(Feature.LONG)) {
            instructions = SplitLongs.apply(instructions);
        }
        // In Metal's language NoContraction is a call that is never optimised, and its products lose a zero's sign.
        VerifiedKernel lowered = GpuLowering.toStructured(
                driver.isMetal() && !isRough ? RoundProducts.apply(instructions) : instructions, nesting);
        boolean forbidsContraction = !driver.isMetal() && !isRough;
        return SpirvEmitter.emit(lowered, signature, isRough ? withAnyRounding() : this, forbidsContraction, withLines);
    }

    /** NVIDIA has its quick division only in a module that does not ask to round to even. */
    private SpirvTarget withAnyRounding() {
        List<FloatMode> others = floatModes.stream()
                .filter(mode -> mode.kind() != FloatMode.Kind.ROUND_TO_EVEN)
                .toList();
        return new SpirvTarget(features, others, pushConstantBytes, nesting, subgroups, driver);
    }

    public SpirvTarget withDriver(Driver other) {
        return new SpirvTarget(features, floatModes, pushConstantBytes, nesting, subgroups, other);
    }

    public ArgumentBlock arguments(Signature signature) {
        return new ArgumentBlock(signature, pushConstantBytes);
    }
}

package dev.sugarcube.testing;

import dev.sugarcube.KernelCompileException;
import dev.sugarcube.compiler.PassRunner;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.spirv.SpirvTarget;
import dev.sugarcube.compiler.emit.spirv.SpirvTarget.FloatMode;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What MoltenVK 1.4 offers on Apple's GPUs, by its sources and Metal's specification. */
public final class Macs {
    public static final SpirvTarget TARGET = new SpirvTarget(
            EnumSet.complementOf(EnumSet.of(Feature.DOUBLE, Feature.LONG_ATOMICS)),
            List.of(
                    new FloatMode(FloatMode.Kind.KEEP_SPECIAL_VALUES, Type.F32),
                    new FloatMode(FloatMode.Kind.ROUND_TO_EVEN, Type.F32)),
            256,
            new SpirvTarget.Subgroups(true, false, 32, 32 << 10, 256),
            true,
            Quirks.MOLTEN_VK);

    /** A fused {@code fma}, and no subnormals. */
    private static final Arithmetic ARITHMETIC =
            new Arithmetic(true, true, false, false, false, false, false, false, true, false);

    /** Float64, Int64Atomics and CooperativeMatrixKHR. */
    private static final Set<Integer> MISSING_CAPABILITIES = Set.of(10, 12, 6022);

    private Macs() {}

    /** Whether a module that was made for another device asks only for what a Mac has. */
    static boolean couldGet(byte[] module) {
        return new SpirvWords(module)
                .all(SpirvWords.OP_CAPABILITY).stream().noneMatch(words -> MISSING_CAPABILITIES.contains(words[1]));
    }

    /** The module that a Mac gets for a kernel, or none if the kernel is refused there. */
    static Optional<byte[]> compile(Kernel kernel, Signature signature, boolean fastMath) {
        try {
            return Optional.of(PassRunner.PLAIN.compile(
                    TARGET, kernel, signature, fastMath ? ARITHMETIC.underFastMath() : ARITHMETIC, false));
        } catch (KernelCompileException _) {
            return Optional.empty();
        }
    }
}

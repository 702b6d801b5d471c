package dev.sugarcube.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Adapters;
import dev.sugarcube.Device;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.emit.spirv.SpirvTarget;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Lavapipe;
import dev.sugarcube.driver.Pipeline;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Lavapipe behind SPIRV-Cross, to stand for a Mac. Each module is emitted as for Metal, translated to GLSL and compiled
 * to SPIR-V again. SPIRV-Cross prints GLSL and Metal's language by the same code, so what it moves in one it moves in
 * both.
 */
@SuppressWarnings({"UnusedMethod", "UnusedVariable", "EffectivelyPrivate"}) // Overrides calls them.
public final class RoundTrip {
    public static final String ID = "round-trip";

    /** DenormPreserve, SignedZeroInfNanPreserve and RoundingModeRTE. */
    private static final Set<Integer> FLOAT_MODES = Set.of(4459, 4461, 4462);

    private static final Set<Integer> FLOAT_CAPABILITIES = Set.of(4464, 4466, 4467);

    /** OpExtInst, OpConvertSToF, OpFConvert, OpFAdd, OpFSub, OpFMul and OpFDiv. */
    private static final List<Integer> ROUNDING_OPS = List.of(12, 111, 115, 129, 131, 133, 136);

    /** OpAtomicUMin and OpAtomicUMax, with OpAtomicSMin and OpAtomicSMax. */
    private static final Map<Integer, Integer> SIGNED_BY_UNSIGNED = Map.of(237, 236, 239, 238);

    private static final int OP_F_MUL = 133;
    private static final int NO_CONTRACTION = 42;

    private RoundTrip() {}

    public static Device open() {
        return Adapters.openChanged(
                TestDevices.find("vulkan", Lavapipe::isNamed, "lavapipe"),
                adapter -> Overrides.of(Adapter.class, adapter, new Object() {
                    public MatrixUnits matrixUnits() {
                        return MatrixUnits.NONE;
                    }

                    public Backend open() {
                        return behindTranslator(adapter.open());
                    }
                }));
    }

    private static Backend behindTranslator(Backend backend) {
        Target target = asForMetal((SpirvTarget) backend.target());
        return Overrides.of(Backend.class, backend, new Object() {
            public Target target() {
                return target;
            }

            public Pipeline load(byte[] code, Signature signature) {
                SpirvWords module = new SpirvWords(Glsl.compile(SpirvCross.toGlsl(code)));
                useSafeMath(module, new SpirvWords(code));
                compareWithSigns(module);
                return backend.load(module.toBytes(), signature);
            }
        });
    }

    /** Lavapipe has doubles and no {@code fma}, so the module that a Mac would really get is translated as well. */
    private static Target asForMetal(SpirvTarget own) {
        Target target = new SpirvTarget(
                own.features(),
                own.floatModes(),
                own.pushConstantBytes(),
                own.subgroups(),
                true,
                Quirks.MOLTEN_VK.plus(own.quirks()));
        return Overrides.of(Target.class, target, new Object() {
            public byte[] emit(VerifiedKernel kernel, Signature signature, PassContext context, boolean withLines) {
                Arithmetic arithmetic = context.arithmetic();
                Macs.compile(context.source(), signature, arithmetic.fastMath()).ifPresent(module -> {
                    assertThat(Macs.couldGet(module))
                            .as("a Mac has the module's capabilities")
                            .isTrue();
                    assertThat(SpirvCross.toMetal(module)).doesNotContain("optnone");
                    if (!arithmetic.fastMath()) {
                        assertThat(new SpirvWords(module).all(OP_F_MUL))
                                .as("products that Metal would fuse")
                                .isEmpty();
                    }
                });
                return target.emit(kernel, signature, context, withLines);
            }
        });
    }

    /**
     * GLSL has no words for the float modes, from which MoltenVK learns to compile with Metal's safe math. They are put
     * back, and as safe math reorders nothing, every operation is made exact.
     */
    private static void useSafeMath(SpirvWords module, SpirvWords source) {
        int main = module.all(SpirvWords.OP_EXECUTION_MODE).getFirst()[1];
        source.all(SpirvWords.OP_CAPABILITY).stream()
                .filter(words -> FLOAT_CAPABILITIES.contains(words[1]))
                .forEach(words -> module.add(SpirvWords.OP_CAPABILITY, words[1]));
        source.all(SpirvWords.OP_EXECUTION_MODE).stream()
                .filter(words -> FLOAT_MODES.contains(words[2]))
                .forEach(words -> module.add(SpirvWords.OP_EXECUTION_MODE, main, words[2], words[3]));
        ROUNDING_OPS.stream()
                .flatMap(op -> module.all(op).stream())
                .forEach(words -> module.add(SpirvWords.OP_DECORATE, words[2], NO_CONTRACTION));
    }

    /** Our atomic minima and maxima are signed. SPIRV-Cross casts them so for Metal, but GLSL has no such cast. */
    private static void compareWithSigns(SpirvWords module) {
        SIGNED_BY_UNSIGNED.forEach(
                (unsigned, signed) -> module.all(unsigned).forEach(words -> words[0] += signed - unsigned));
    }
}

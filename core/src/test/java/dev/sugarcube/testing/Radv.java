package dev.sugarcube.testing;

import dev.sugarcube.Adapters;
import dev.sugarcube.Device;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.compiler.PassRunner;
import dev.sugarcube.compiler.Targets;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Lavapipe;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Mesa's driver for AMD's GPUs, over the shim that {@code ./sugarcube test-vendors} puts in the place of one. It compiles
 * kernels to machine code, but runs nothing.
 */
@SuppressWarnings({"UnusedMethod", "EffectivelyPrivate"}) // Overrides calls them.
public final class Radv {
    /** Lavapipe, with every kernel compiled for AMD's GPU too. */
    public static final String ID = "radv";

    /** Nothing can be measured, so this is that of another GPU with a fused {@code fma}. */
    private static final Arithmetic ARITHMETIC = Targets.ARITHMETIC;

    private Radv() {}

    private static boolean isNamed(String name) {
        return name.contains("RADV");
    }

    /** The GPU itself, with a change to its target. All that is read from it is zero, so it goes without the tests' checks. */
    public static Device open(String driver, UnaryOperator<Target> change) {
        return ChangedTargets.open(
                Sugarcube.devices(driver).stream()
                        .filter(device -> isNamed(device.name()))
                        .findFirst()
                        .orElseThrow(),
                own -> Overrides.of(Target.class, change.apply(own), new Object() {
                    public Optional<Arithmetic> promisedArithmetic() {
                        return Optional.of(ARITHMETIC);
                    }
                }));
    }

    static Device besideLavapipe() {
        Adapter amd =
                Adapters.of(TestDevices.find("vulkan", Radv::isNamed, "RADV, which ./sugarcube test-vendors sets up"));
        return Adapters.openChanged(
                TestDevices.find("vulkan", Lavapipe::isNamed, "lavapipe"),
                adapter -> Overrides.of(Adapter.class, adapter, new Object() {
                    /** Lavapipe's have other sizes than AMD's. */
                    public MatrixUnits matrixUnits() {
                        return MatrixUnits.NONE;
                    }

                    public Backend open() {
                        return beside(adapter.open(), amd.open());
                    }
                }));
    }

    private static Backend beside(Backend runner, Backend amd) {
        Target target = Overrides.of(Target.class, runner.target(), new Object() {
            public byte[] emit(VerifiedKernel kernel, Signature signature, PassContext context, boolean withLines) {
                Arithmetic arithmetic = context.arithmetic();
                byte[] own = runner.target().emit(kernel, signature, context, withLines);
                Arithmetic amds = arithmetic.fastMath() ? ARITHMETIC.underFastMath() : ARITHMETIC;
                amd.load(PassRunner.PLAIN.compile(amd.target(), context.source(), signature, amds, false), signature)
                        .close();
                return own;
            }
        });
        return Overrides.of(Backend.class, runner, new Object() {
            public Target target() {
                return target;
            }

            public void close() {
                runner.close();
                amd.close();
            }
        });
    }
}

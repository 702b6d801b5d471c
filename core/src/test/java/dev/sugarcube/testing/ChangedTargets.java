package dev.sugarcube.testing;

import dev.sugarcube.Adapters;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.emit.spirv.SpirvTarget;
import dev.sugarcube.compiler.lower.Pass;
import dev.sugarcube.compiler.lower.PassList;
import dev.sugarcube.compiler.lower.Passes;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.arithmetic.InlineMath;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Lavapipe;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Devices that compile with other passes than their own. */
@SuppressWarnings({"UnusedMethod", "EffectivelyPrivate"}) // Overrides calls them.
public final class ChangedTargets {
    /** Lavapipe with NVIDIA's quirks too, so that those passes are tested where there is no such GPU. */
    public static final String NVIDIA_QUIRKS = "nvidia-quirks";

    private ChangedTargets() {}

    /** Vulkan's lavapipe, with other quirks than its own. */
    public static Device lavapipeWith(Quirks quirks) {
        return open(TestDevices.find("vulkan", Lavapipe::isNamed, "lavapipe"), target -> {
            SpirvTarget own = (SpirvTarget) target;
            return new SpirvTarget(
                    own.features(),
                    own.floatModes(),
                    own.pushConstantBytes(),
                    own.subgroups(),
                    own.hasMemoryModel(),
                    quirks);
        });
    }

    /** Vulkan's lavapipe, which divides floats as a GPU with a fused {@code fma} does. A routine stands in for that instruction. */
    public static Device lavapipeThatFuses() {
        Arithmetic unfused = new Arithmetic(false, false, false, false, false, true, true, true, false, false);
        Arithmetic fused = new Arithmetic(true, false, false, false, false, false, false, false, false, false);
        Pass fuse =
                Pass.of("InlineMath", kernel -> InlineMath.apply(kernel, unfused, new InlineMath.Means(true, false)));
        return open(
                TestDevices.find("vulkan", Lavapipe::isNamed, "lavapipe"),
                own -> Overrides.of(Target.class, own, new Object() {
                    public Optional<Arithmetic> promisedArithmetic() {
                        return Optional.of(fused);
                    }

                    public PassList passes() {
                        List<Pass> code = new ArrayList<>(own.passes().code());
                        code.add(code.indexOf(Passes.FUSE_DIVISIONS) + 1, fuse);
                        return new PassList(own.passes().launch(), code);
                    }
                }));
    }

    /** A device that leaves one pass out of its code stage. */
    public static Device without(String pass, DeviceInfo listed) {
        return open(
                listed,
                own -> Overrides.of(Target.class, own, new Object() {
                    public PassList passes() {
                        List<Pass> kept = own.passes().code().stream()
                                .filter(other -> !other.name().equals(pass))
                                .toList();
                        return new PassList(own.passes().launch(), kept);
                    }
                }));
    }

    static Device open(DeviceInfo listed, UnaryOperator<Target> change) {
        return Adapters.openChanged(
                listed,
                adapter -> Overrides.of(Adapter.class, adapter, new Object() {
                    public Backend open() {
                        Backend backend = adapter.open();
                        Target target = change.apply(backend.target());
                        return Overrides.of(Backend.class, backend, new Object() {
                            public Target target() {
                                return target;
                            }
                        });
                    }
                }));
    }
}

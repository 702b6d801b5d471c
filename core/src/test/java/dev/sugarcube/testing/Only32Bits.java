package dev.sugarcube.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Adapters;
import dev.sugarcube.Device;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.emit.spirv.SpirvTarget;
import dev.sugarcube.compiler.emit.wgsl.WgslTarget;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Lavapipe;
import dev.sugarcube.driver.Pipeline;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.Set;

/** Lavapipe without its 64-bit integers and floats, to stand for the many Intel GPUs that lack them. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable", "EffectivelyPrivate"}) // Overrides calls them.
public final class Only32Bits {
    public static final String VULKAN = "vulkan-32";
    public static final String WGPU = "wgpu-32";

    /** Float64 and Int64. */
    private static final Set<Integer> WIDE_CAPABILITIES = Set.of(10, 11);

    private Only32Bits() {}

    static Device open(String driver) {
        return Adapters.openChanged(
                TestDevices.find(driver, Lavapipe::isNamed, "lavapipe"),
                adapter -> Overrides.of(Adapter.class, adapter, new Object() {
                    public Set<Feature> features() {
                        return narrow(adapter.features());
                    }

                    public Backend open() {
                        return narrow(adapter.open());
                    }
                }));
    }

    private static Backend narrow(Backend backend) {
        Target target = switch (backend.target()) {
            case SpirvTarget own ->
                new SpirvTarget(
                        narrow(own.features()),
                        own.floatModes(),
                        own.pushConstantBytes(),
                        own.subgroups(),
                        own.hasMemoryModel(),
                        own.quirks());
            case WgslTarget own ->
                new WgslTarget(narrow(own.features()), own.hasVectors(), own.barriersPublish(), own.quirks());
            default -> throw new IllegalArgumentException(backend.target().toString());
        };
        return Overrides.of(Backend.class, backend, new Object() {
            public Target target() {
                return target;
            }

            /** Lavapipe would run what the real device could not. */
            public Pipeline load(byte[] code, Signature signature) {
                if (target instanceof SpirvTarget) {
                    assertThat(new SpirvWords(code).all(SpirvWords.OP_CAPABILITY))
                            .noneMatch(words -> WIDE_CAPABILITIES.contains(words[1]));
                } else {
                    assertThat(new String(code, StandardCharsets.UTF_8))
                            .doesNotContainPattern("\\b[iuf]64\\b|\\dl[iuf]\\b");
                }
                return backend.load(code, signature);
            }
        });
    }

    private static Set<Feature> narrow(Set<Feature> features) {
        Set<Feature> kept = EnumSet.copyOf(features);
        kept.removeAll(Set.of(Feature.LONG, Feature.DOUBLE, Feature.LONG_ATOMICS));
        return kept;
    }
}

package dev.sugarcube.testing;

import dev.sugarcube.Device;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import java.util.Locale;

/** Finds out whether Vulkan devices can open with the validation layer. */
final class ValidationLayer {
    private static final int LAYER_MISSING = 3;

    private ValidationLayer() {}

    static boolean isAvailable() {
        return Probe.AVAILABLE;
    }

    /** Asks in a JVM of its own, because this one must have its settings before it first touches Vulkan. */
    static final class Probe {
        private static final boolean AVAILABLE = ChildJvm.of(OpenStrictly.class)
                        .property("sugarcube.strict", "true")
                        .run()
                        .status()
                != LAYER_MISSING;

        private Probe() {}
    }

    static final class OpenStrictly {
        private OpenStrictly() {}

        public static void main(String[] args) {
            Device device;
            try {
                device = Sugarcube.open("vulkan");
            } catch (SugarcubeException e) {
                // Any other failure leaves strict mode on, so that the tests show it.
                boolean namesLayer =
                        String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT).contains("validation layer");
                System.exit(namesLayer ? LAYER_MISSING : 1);
                return;
            }
            device.close();
        }
    }
}

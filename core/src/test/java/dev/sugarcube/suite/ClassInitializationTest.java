package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.Diagnostics.nextLine;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Sugarcube;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** A class initializes once in a JVM, so these run on one device; the front end is the same for all. */
class ClassInitializationTest {
    private static final int[] TABLE = new int[1];

    private static final class FillsTheTable {
        static {
            TABLE[0] = 42;
        }

        static int first() {
            return TABLE[0];
        }
    }

    private static final class Broken {
        static int number = Integer.parseInt("many");
    }

    private static final class LaunchesEarly {
        static final int EARLY = launch();
        static final int LATE = Integer.parseInt("7");

        static int launch() {
            return compute(out -> i -> out[i] = LATE + 1);
        }
    }

    private static int compute(Function<int[], Kernel1D> kernel) {
        int[] out = new int[1];
        try (Device device = Sugarcube.open("cpu")) {
            device.forEach(1, kernel.apply(out));
        }
        return out[0];
    }

    @Test
    void aCallRunsTheInitializerFirst() {
        assertThat(compute(out -> i -> out[i] = FillsTheTable.first())).isEqualTo(42);
    }

    @Test
    void anInitializerThatThrowsIsReportedWithTheLine() {
        String line = nextLine();
        Function<int[], Kernel1D> kernel = out -> i -> out[i] = Broken.number;

        assertRefused(() -> compute(kernel), "NumberFormatException", "many", line);
        assertRefused(() -> compute(kernel), "Broken", line);
    }

    @Test
    void aFinalFieldIsNotFrozenBeforeItIsAssigned() {
        assertThat(LaunchesEarly.EARLY).isEqualTo(1);
        assertThat(LaunchesEarly.launch()).isEqualTo(8);
    }
}

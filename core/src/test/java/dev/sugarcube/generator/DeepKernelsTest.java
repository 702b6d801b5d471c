package dev.sugarcube.generator;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Toolchain;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Kernels with hundreds of exits or levels, too long to write by hand, where drivers' compilers have limits. */
class DeepKernelsTest {
    private static final int STEPS = 200;
    private static final int ITEMS = STEPS + 5;

    private static String steps(int count, IntFunction<String> step) {
        return IntStream.range(0, count).mapToObj(step).collect(joining("\n"));
    }

    /** The body sees the item {@code i}, a table {@code in} of {@link #ITEMS} ints below {@link #ITEMS}, and {@code out}. */
    private static Trial trial(Device device, String body) {
        String source = """
                import dev.sugarcube.Kernel1D;
                import java.util.Map;
                import java.util.function.Function;

                public class Kernel0 implements Function<Map<String, Object>, Kernel1D> {
                    public Kernel1D apply(Map<String, Object> captures) {
                        int[] out = (int[]) captures.get("out");
                        int[] in = java.util.stream.IntStream.range(0, %1$d).map(k -> (7 * k + 3) %% %1$d).toArray();
                        return i -> {
                %2$s
                        };
                    }
                }""".formatted(ITEMS, body);
        RandomKernel kernel =
                new RandomKernel(0, ITEMS, false, List.of(new Capture.Output("out", Primitive.INT)), source);
        return new KernelTrial(
                device,
                kernel,
                new CompiledBatch(Trials.compiler(Toolchain.USUAL), List.of(kernel), RandomKernel::source)
                        .factory(kernel));
    }

    @OnEveryDevice
    void aLongRunOfEarlyReturns(Device device) {
        String body = steps(STEPS, k -> "if (in[i] == %1$d) { out[i] = i * %1$d; return; }".formatted(k));

        assertThat(trial(device, body).run()).isEmpty();
    }

    @OnEveryDevice
    void aLongRunOfContinues(Device device) {
        String arms = steps(STEPS, k -> "if (in[i] + pass == %1$d) { sum += i * %1$d; continue; }".formatted(k));
        String body = "int sum = 0; for (int pass = 0; pass < 1 + i % 3; pass++) {" + arms + "sum--; } out[i] = sum;";

        assertThat(trial(device, body).run()).isEmpty();
    }

    @OnEveryDevice
    void aLongRunOfChecksThatDependOnData(Device device) {
        String body = "int at = i;" + steps(STEPS, _ -> "at = in[at];") + "out[i] = at;";

        assertThat(trial(device, body).run()).isEmpty();
    }

    @OnEveryDevice
    void deepBranchesAreRightOrRefused(Device device) {
        assertThat(nested(device, 30).run()).isEmpty();
        for (int depth : new int[] {66, 90, 140}) {
            assertThat(nested(device, depth).run().orElse("this device's limit"))
                    .doesNotContain("but Java gives")
                    .contains("this device's limit");
        }
    }

    private static Trial nested(Device device, int depth) {
        return trial(
                device,
                steps(depth, k -> "if (in[i] > %1$d) { out[i] += %1$d;".formatted(k))
                        + steps(depth, k -> "} out[i] = 3 * out[i] + %d;".formatted(k)));
    }
}

package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;

/** The JDK's sequential streams are the oracle. */
class RandomPipelinesTest {
    @OnEveryDevice
    void giveTheJdksAnswers(Device gpu) {
        int count = Integer.getInteger(
                "sugarcube.test.pipelines",
                Breadth.isFull(gpu) ? 300 : gpu.info().runsInJvm() ? 12 : 3);
        // Each driver gets pipelines of its own.
        long first = Long.getLong("sugarcube.test.seed", 1)
                + 1000L * gpu.info().driver().charAt(0);
        long arrays = gpu.memory().arrays();
        for (long seed = first; seed < first + count; seed++) {
            RandomPipeline pipeline = new RandomPipeline(seed);
            Object expected;
            try {
                expected = pipeline.run(null);
            } catch (ArithmeticException e) {
                expected = ArithmeticException.class;
            }
            Object actual;
            try {
                actual = pipeline.run(gpu);
            } catch (KernelFaultException e) {
                actual = e.getCause() instanceof ArithmeticException ? ArithmeticException.class : e;
            } catch (RuntimeException e) {
                throw new AssertionError(pipeline.toString(), e);
            }
            // A stream need not compute what it skips.
            if (expected != ArithmeticException.class || !pipeline.toString().contains("skip")) {
                assertThat(actual).as("%s", pipeline).isEqualTo(expected);
            }
            gpu.sync();
            assertThat(gpu.memory().arrays())
                    .as("the arrays after %s", pipeline)
                    .isLessThanOrEqualTo(arrays);
        }
    }
}

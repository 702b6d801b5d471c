package dev.sugarcube.bench.runtime;

import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.ChildJvm;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.io.IOException;
import java.util.List;

/** The time from starting a JVM, with no flags, until {@link FirstResult} has printed its checked result. */
public final class StartUp implements Benchmark {
    private static final int RUNS = 5;
    private static final double CUDA_LIMIT_SECONDS = 0.8;
    private static final double LIMIT_SECONDS = 1.5;

    @Override
    public String name() {
        return "start-up";
    }

    @Override
    public Row run(Setup setup) throws IOException, InterruptedException {
        ProcessBuilder command = ChildJvm.command(List.of(), FirstResult.class);
        // The target is for the device that open() finds by itself.
        command.environment().remove("SUGARCUBE_DEVICE");
        double[] seconds = new double[setup.sizes().areFull() ? RUNS : 1];
        String deviceId = "";
        for (int i = 0; i < seconds.length; i++) {
            ChildJvm.Output output = ChildJvm.run(command, 1);
            seconds[i] = output.secondsToFirstLine();
            deviceId = output.lines().getFirst();
        }
        boolean hasCuda = setup.gpu(GpuDriver.CUDA).isPresent();
        double limit = hasCuda ? CUDA_LIMIT_SECONDS : LIMIT_SECONDS;
        Row row = Row.ofDuration("JVM start to first result, " + deviceId, Timing.median(seconds), limit);
        return hasCuda || setup.gpu(GpuDriver.VULKAN).isPresent() ? row : row.withVerdict(Row.NO_GPU);
    }
}

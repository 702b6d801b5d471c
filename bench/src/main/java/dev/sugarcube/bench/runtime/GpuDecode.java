package dev.sugarcube.bench.runtime;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import java.io.IOException;
import java.util.Locale;
import java.util.OptionalDouble;

/** The decode loop of {@link DecodeExample}, against a model of the same shape in {@code torch_decode.py}. */
public final class GpuDecode extends GpuBenchmark {
    public enum Case {
        LAUNCH_EAGER,
        REPLAY_EAGER,
        REPLAY_GRAPH
    }

    private final Case compared;

    public GpuDecode(Case compared, GpuDriver driver) {
        super(driver);
        this.compared = compared;
    }

    @Override
    public String name() {
        return "decode-" + driver.id() + "-"
                + compared.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    @Override
    public String work(Setup.Sizes sizes) {
        var size = DecodeExample.Size.of(sizes);
        return "decode %d tokens, %s f16 weights, %s"
                .formatted(size.tokens(), size.model(), compared == Case.LAUNCH_EAGER ? "launched" : "replayed");
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        var size = DecodeExample.Size.of(setup.sizes());
        var ours = DecodeExample.on(gpu.id(), size);
        boolean graph = compared == Case.REPLAY_GRAPH;
        String operation = "decode:" + size.model() + (graph ? ":graph" : ":eager");
        OptionalDouble peer = setup.pyTorch().onceFor(operation, size.tokens(), DecodeExample.TIMING).stream()
                .map(seconds -> seconds / size.tokens())
                .findFirst();
        Row row = Row.ofSpeed(
                work,
                seconds -> String.format(Locale.ROOT, "%.1f tokens/s", 1 / seconds),
                compared == Case.LAUNCH_EAGER ? ours.secondsPerLaunchedToken() : ours.secondsPerReplayedToken(),
                graph ? "PyTorch CUDA graph" : "PyTorch eager",
                peer,
                graph ? 1 : 2);
        return driver == GpuDriver.CUDA && compared != Case.LAUNCH_EAGER ? row : row.withoutTarget();
    }
}

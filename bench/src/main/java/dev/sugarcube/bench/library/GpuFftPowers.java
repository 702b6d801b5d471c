package dev.sugarcube.bench.library;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.harness.SharedDevices;
import dev.sugarcube.bench.harness.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** {@link GpuFft} for each power of two from 256 to 2^20, and for 4096^2. It prints a table, and its own row has the geometric mean. */
final class GpuFftPowers extends GpuBenchmark {
    private final double target;

    GpuFftPowers(GpuDriver driver, double target) {
        super(driver);
        this.target = target;
    }

    @Override
    public String name() {
        return "fft-powers-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "geometric mean of FFTs of powers of two";
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        List<GpuFft> ffts = new ArrayList<>();
        for (int length = 256; length <= 1 << 20 && setup.sizes().areFull(); length *= 2) {
            ffts.add(new GpuFft(GpuFft.Kind.LINES, length, driver, Map.of()));
        }
        ffts.add(new GpuFft(GpuFft.Kind.SQUARES, 4096, driver, Map.of()));
        List<Row> rows = new ArrayList<>();
        double ours = 1;
        double peers = 1;
        for (GpuFft fft : ffts) {
            double seconds = fft.secondsPerLaunch(SharedDevices.get(gpu), setup.sizes());
            OptionalDouble peer = fft.peerSeconds(setup);
            rows.add(row(fft.work(setup.sizes()), seconds, peer).withoutTarget());
            ours *= Math.pow(seconds, 1.0 / ffts.size());
            peers *= Math.pow(peer.orElse(Double.NaN), 1.0 / ffts.size());
        }
        if (setup.sizes().areFull()) {
            System.out.println("FFTs on " + gpu.id() + "\n\n" + Table.of(rows));
        }
        return row(work, ours, Double.isNaN(peers) ? OptionalDouble.empty() : OptionalDouble.of(peers));
    }

    private Row row(String work, double seconds, OptionalDouble peer) {
        return Row.ofSpeed(work, Row::microseconds, seconds, "PyTorch", peer, target);
    }
}

package dev.sugarcube.bench.runtime;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.util.Arrays;
import java.util.OptionalDouble;

/** A step over a captured array of records, against loops that split it into plain arrays and make the records again. */
public final class PackedParticles extends GpuBenchmark {
    private static final Timing TIMING = new Timing(1, 10, 21);
    private static final float DT = 0.01f;

    private record Vec(float x, float y, float z) {}

    private record Particle(Vec position, Vec velocity) {
        Particle step(float dt) {
            return new Particle(
                    new Vec(position.x + velocity.x * dt, position.y + velocity.y * dt, position.z + velocity.z * dt),
                    new Vec(velocity.x * 0.99f, velocity.y - dt, velocity.z * 0.99f));
        }
    }

    /** The peer, which keeps its arrays from one step to the next. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Columns(float[] x, float[] y, float[] z, float[] vx, float[] vy, float[] vz) {
        Columns(int n) {
            this(new float[n], new float[n], new float[n], new float[n], new float[n], new float[n]);
        }

        Particle get(int i) {
            return new Particle(new Vec(x[i], y[i], z[i]), new Vec(vx[i], vy[i], vz[i]));
        }

        void set(int i, Particle particle) {
            x[i] = particle.position.x;
            y[i] = particle.position.y;
            z[i] = particle.position.z;
            vx[i] = particle.velocity.x;
            vy[i] = particle.velocity.y;
            vz[i] = particle.velocity.z;
        }

        void step(Device device, Particle[] particles) {
            for (int i = 0; i < particles.length; i++) {
                set(i, particles[i]);
            }
            device.forEach(x.length, i -> set(i, get(i).step(DT)));
            for (int i = 0; i < particles.length; i++) {
                particles[i] = get(i);
            }
        }
    }

    public PackedParticles(GpuDriver driver) {
        super(driver);
    }

    @Override
    public String name() {
        return "packing-" + driver.id();
    }

    private static int count(Setup.Sizes sizes) {
        return sizes.areFull() ? 1_000_000 : 1000;
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "ps[i] = ps[i].step(dt), a Particle[] of " + count(sizes);
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) {
        Particle[] ours = new Particle[count(setup.sizes())];
        Arrays.setAll(ours, i -> new Particle(new Vec(i, 1, -i), new Vec(i % 7, 2, i % 5)));
        Particle[] theirs = ours.clone();
        Columns columns = new Columns(ours.length);
        try (Device device = Sugarcube.open(gpu.id())) {
            double[] seconds = TIMING.secondsPerLaunch(
                    new Timing.Work(() -> device.forEach(ours.length, i -> ours[i] = ours[i].step(DT)), device::sync),
                    new Timing.Work(() -> columns.step(device, theirs), device::sync));
            if (!Arrays.equals(ours, theirs)) {
                throw new IllegalStateException("The two ways give different particles");
            }
            return Row.ofLatency(work, seconds[0], "hand-written loops", OptionalDouble.of(seconds[1]), 1.5);
        }
    }
}

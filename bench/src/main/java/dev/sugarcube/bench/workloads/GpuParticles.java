package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.RecordArray;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.harness.SharedDevices;
import dev.sugarcube.bench.peers.Timing;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** A step over a {@link RecordArray}, against the same over an array for each number that it uses. */
public final class GpuParticles extends GpuBenchmark {
    private static final int MAX_LOG_LENGTH = 24;
    private static final double TARGET = 0.97;
    private static final float DT = 0.01f;
    private static final float GRAVITY = -9.81f;
    private static final float DRAG = 0.1f;

    private enum Kind {
        DUST,
        SPARK
    }

    private record Vec3(float x, float y, float z) {
        Vec3 plus(Vec3 other, float factor) {
            return new Vec3(x + other.x * factor, y + other.y * factor, z + other.z * factor);
        }
    }

    private record Particle(Vec3 position, Vec3 velocity, float mass, Kind kind, boolean isLit) {
        static Particle at(int i) {
            return new Particle(vectorAt(i, 0), vectorAt(i, 3), 1 + i % 7, Kind.SPARK, true);
        }

        private static Vec3 vectorAt(int i, int first) {
            return new Vec3(numberAt(i, first), numberAt(i, first + 1), numberAt(i, first + 2));
        }

        Particle step(float dt) {
            Vec3 next = velocity.plus(new Vec3(0, 0, GRAVITY).plus(velocity, -DRAG / mass), dt);
            return new Particle(position.plus(next, dt), next, mass, kind, isLit);
        }
    }

    private record Split(
            FloatArray x,
            FloatArray y,
            FloatArray z,
            FloatArray u,
            FloatArray v,
            FloatArray w,
            FloatArray mass,
            float dt)
            implements Kernel1D {
        @Override
        public void run(int i) {
            float drag = -DRAG / mass.get(i);
            float nextU = u.get(i) + (0 + u.get(i) * drag) * dt;
            float nextV = v.get(i) + (0 + v.get(i) * drag) * dt;
            float nextW = w.get(i) + (GRAVITY + w.get(i) * drag) * dt;
            float nextX = x.get(i) + nextU * dt;
            float nextY = y.get(i) + nextV * dt;
            float nextZ = z.get(i) + nextW * dt;
            x.set(i, nextX);
            y.set(i, nextY);
            z.set(i, nextZ);
            u.set(i, nextU);
            v.set(i, nextV);
            w.set(i, nextW);
        }
    }

    public GpuParticles(GpuDriver driver) {
        super(driver);
    }

    private static float numberAt(int i, int column) {
        return RandomFloats.X.at(6 * i + column);
    }

    @Override
    public String name() {
        return "particles-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "a step of 2^" + logLength(sizes) + " particles in a RecordArray";
    }

    private static int logLength(Setup.Sizes sizes) {
        return Math.min(sizes.gpuLogLength(), MAX_LOG_LENGTH);
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) {
        int length = 1 << logLength(setup.sizes());
        Device device = SharedDevices.get(gpu);
        List<FloatArray> own =
                IntStream.range(0, 7).mapToObj(_ -> device.floats(length)).toList();
        try (RecordArray<Particle> particles = device.records(Particle.class, length)) {
            device.forEach(length, i -> particles.set(i, Particle.at(i)));
            for (int column = 0; column < own.size(); column++) {
                own.get(column).copyFrom(particles.columns().get(column));
            }
            Split split =
                    new Split(own.get(0), own.get(1), own.get(2), own.get(3), own.get(4), own.get(5), own.get(6), DT);
            float dt = split.dt();
            Runnable ours = () -> device.forEach(
                    length, i -> particles.set(i, particles.get(i).step(dt)));
            Runnable peer = () -> device.forEach(length, split);

            ours.run();
            peer.run();
            Expected height =
                    new Expected(i -> Particle.at(i).step(DT).position().z(), 0);
            height.check(particles.column("position.z", FloatArray.class));
            height.check(split.z());

            double[] seconds = new Timing(20, 5, 9)
                    .secondsPerLaunch(new Timing.Work(ours, device::sync), new Timing.Work(peer, device::sync));
            return Row.ofSpeed(work, seconds[0], "hand-split arrays", OptionalDouble.of(seconds[1]), TARGET);
        } finally {
            own.forEach(FloatArray::close);
        }
    }
}

package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.util.List;
import java.util.function.IntFunction;

/** One step of bodies that all attract each other. A body is four floats, x, y, z and its mass, as is a velocity. */
public enum NBody implements Workload {
    SCALARS {
        @Override
        void step(Device device, FloatArray bodies, FloatArray velocities, FloatArray next) {
            int count = bodies.length() / 4;
            device.forEach(count, i -> {
                float x = bodies.get(4 * i);
                float y = bodies.get(4 * i + 1);
                float z = bodies.get(4 * i + 2);
                float mass = bodies.get(4 * i + 3);
                float ax = 0;
                float ay = 0;
                float az = 0;
                for (int j = 0; j < count; j++) {
                    float dx = bodies.get(4 * j) - x;
                    float dy = bodies.get(4 * j + 1) - y;
                    float dz = bodies.get(4 * j + 2) - z;
                    float pull = pull(bodies.get(4 * j + 3), dx * dx + dy * dy + dz * dz);
                    ax += dx * pull;
                    ay += dy * pull;
                    az += dz * pull;
                }
                float vx = velocities.get(4 * i) + ax * TIME_STEP;
                float vy = velocities.get(4 * i + 1) + ay * TIME_STEP;
                float vz = velocities.get(4 * i + 2) + az * TIME_STEP;
                velocities.set(4 * i, vx);
                velocities.set(4 * i + 1, vy);
                velocities.set(4 * i + 2, vz);
                next.set(4 * i, x + vx * TIME_STEP);
                next.set(4 * i + 1, y + vy * TIME_STEP);
                next.set(4 * i + 2, z + vz * TIME_STEP);
                next.set(4 * i + 3, mass);
            });
        }
    },
    RECORDS {
        @Override
        void step(Device device, FloatArray bodies, FloatArray velocities, FloatArray next) {
            int count = bodies.length() / 4;
            device.forEach(count, i -> {
                Body own = Body.load(bodies, i);
                Vec3 acceleration = Vec3.sum(count, j -> Body.load(bodies, j).pullOn(own));
                Vec3 velocity = Vec3.load(velocities, i).plus(acceleration.times(TIME_STEP));
                velocity.store(velocities, i);
                own.movedBy(velocity.times(TIME_STEP)).store(next, i);
            });
        }
    };

    private static final float SOFTENING = 0.01f;
    private static final float TIME_STEP = 0.001f;
    private static final RandomFloats.Scaled BODIES = new RandomFloats.Scaled(RandomFloats.X, 1, 5);
    private static final RandomFloats.Scaled VELOCITIES = new RandomFloats.Scaled(RandomFloats.Y, 1, 0);

    private interface Operator {
        float apply(float left, float right);
    }

    private record Vec3(float x, float y, float z) {
        static Vec3 load(FloatArray array, int i) {
            return new Vec3(array.get(4 * i), array.get(4 * i + 1), array.get(4 * i + 2));
        }

        static Vec3 sum(int count, IntFunction<Vec3> term) {
            Vec3 sum = new Vec3(0, 0, 0);
            for (int j = 0; j < count; j++) {
                sum = sum.plus(term.apply(j));
            }
            return sum;
        }

        void store(FloatArray array, int i) {
            array.set(4 * i, x);
            array.set(4 * i + 1, y);
            array.set(4 * i + 2, z);
        }

        Vec3 zip(Vec3 other, Operator operator) {
            return new Vec3(operator.apply(x, other.x), operator.apply(y, other.y), operator.apply(z, other.z));
        }

        Vec3 plus(Vec3 other) {
            return zip(other, Float::sum);
        }

        Vec3 minus(Vec3 other) {
            return zip(other, (a, b) -> a - b);
        }

        Vec3 times(float factor) {
            return zip(this, (a, _) -> a * factor);
        }

        float square() {
            return x * x + y * y + z * z;
        }
    }

    private record Body(Vec3 position, float mass) {
        static Body load(FloatArray array, int i) {
            return new Body(Vec3.load(array, i), array.get(4 * i + 3));
        }

        void store(FloatArray array, int i) {
            position.store(array, i);
            array.set(4 * i + 3, mass);
        }

        Vec3 pullOn(Body other) {
            Vec3 distance = position.minus(other.position);
            return distance.times(pull(mass, distance.square()));
        }

        Body movedBy(Vec3 distance) {
            return new Body(position.plus(distance), mass);
        }
    }

    abstract void step(Device device, FloatArray bodies, FloatArray velocities, FloatArray next);

    private static float pull(float mass, float squareDistance) {
        float square = squareDistance + SOFTENING;
        return mass / (square * FloatMath.sqrt(square));
    }

    @Override
    public String id() {
        return "nbody";
    }

    @Override
    public int size(Setup.Sizes sizes) {
        return 1 << (sizes.gpuLogLength() * 2 / 3 - 1);
    }

    @Override
    public String describe(int size) {
        return "n-body, " + size + " bodies";
    }

    @Override
    public Timing timing() {
        return new Timing(3, 2, 7);
    }

    @Override
    public Prepared prepare(Device device, int size) {
        FloatArray bodies = BODIES.toDevice(device, 4 * size);
        FloatArray velocities = VELOCITIES.toDevice(device, 4 * size);
        FloatArray next = device.floats(4L * size);
        return new Prepared(() -> step(device, bodies, velocities, next), List.of(velocities, next));
    }

    @Override
    public float expected(int size, int output, int index) {
        int axis = index % 4;
        if (axis == 3) {
            return (output == 0 ? VELOCITIES : BODIES).at(index);
        }
        float acceleration = 0;
        float[] distance = new float[3];
        for (int j = 0; j < size; j++) {
            float square = 0;
            for (int k = 0; k < 3; k++) {
                distance[k] = BODIES.at(4 * j + k) - BODIES.at(index - axis + k);
                square += distance[k] * distance[k];
            }
            acceleration += distance[axis] * pull(BODIES.at(4 * j + 3), square);
        }
        float velocity = VELOCITIES.at(index) + acceleration * TIME_STEP;
        return output == 0 ? velocity : BODIES.at(index) + velocity * TIME_STEP;
    }
}

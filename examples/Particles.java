import dev.sugarcube.Device;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.RecordArray;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.kernels.Reduce;
import dev.sugarcube.kernels.Scan;
import dev.sugarcube.kernels.Sort;
import java.util.Locale;
import java.util.Random;

/**
 * A gas of soft discs, in which light and heavy ones start at one speed and come to one temperature. Each step sorts the
 * discs by their cell in a grid, so that a disc looks for others only in nine cells.
 *
 * <pre>./sugarcube run examples/Particles.java [particles [steps]]</pre>
 */
public class Particles {
    /** A disc's diameter and a cell's width are 1. */
    static final float STIFFNESS = 400;

    static final float SPACING = 1.5f;
    static final float DT = 0.01f;
    static final int REPORTS = 5;

    record Vec(float x, float y) {
        Vec plus(Vec other, float factor) {
            return new Vec(x + other.x * factor, y + other.y * factor);
        }

        float squared() {
            return x * x + y * y;
        }
    }

    enum Kind {
        LIGHT(1),
        HEAVY(4);

        final float mass;

        Kind(float mass) {
            this.mass = mass;
        }
    }

    record Particle(int id, Kind kind, Vec position, Vec velocity) {
        /** Adds the push of a disc that overlaps this one. */
        Vec pushedBy(Particle other, Vec force) {
            Vec away = position.plus(other.position, -1);
            float distance = (float) Math.sqrt(away.squared());
            return distance > 0 && distance < 1 ? force.plus(away, STIFFNESS * (1 - distance) / distance) : force;
        }

        Particle step(Vec force, Box box) {
            Vec next = velocity.plus(force.plus(box.pushAt(position), 1), DT / kind.mass);
            return new Particle(id, kind, position.plus(next, DT), next);
        }

        float energy() {
            return kind.mass * velocity.squared() / 2;
        }
    }

    /** A square of cells, with soft walls. */
    record Box(int side) {
        int cellAlong(float coordinate) {
            return Math.clamp((int) coordinate, 0, side - 1);
        }

        int cellOf(Particle particle) {
            return cellAlong(particle.position.y) * side + cellAlong(particle.position.x);
        }

        Vec pushAt(Vec position) {
            return new Vec(pushAt(position.x), pushAt(position.y));
        }

        float pushAt(float coordinate) {
            return STIFFNESS * (Math.max(0, -coordinate) - Math.max(0, coordinate - side));
        }
    }

    /** The count, the mean and the sum of squared deviations of some numbers. */
    record Moments(int count, float mean, float squares) {
        static final Moments NONE = new Moments(0, 0, 0);

        Moments and(Moments other) {
            float gap = other.mean - mean;
            float share = (float) other.count / Math.max(1, count + other.count);
            return new Moments(
                    count + other.count, mean + gap * share, squares + other.squares + gap * gap * count * share);
        }

        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%.3f (deviation %.3f)", mean, Math.sqrt(squares / count));
        }
    }

    /** Records one step. The particles come out in the order of their cells. */
    static Graph captureStep(Device gpu, RecordArray<Particle> particles, Box box) {
        int n = particles.length();
        return gpu.capture(() -> {
            try (RecordArray<Particle> sorted = gpu.uninitializedRecords(Particle.class, n);
                    IntArray starts = gpu.ints((long) box.side * box.side + 1)) {
                Sort.byKey(gpu, particles, sorted, box::cellOf);
                gpu.forEach(n, i -> {
                    int cell = box.cellOf(sorted.get(i));
                    starts.set(cell, starts.get(cell) + 1);
                });
                Scan.exclusiveSum(gpu, starts, starts);
                gpu.forEach(n, i -> {
                    Particle own = sorted.get(i);
                    particles.set(i, own.step(forceOn(own, sorted, starts, box), box));
                });
            }
        });
    }

    static Vec forceOn(Particle own, RecordArray<Particle> sorted, IntArray starts, Box box) {
        int left = box.cellAlong(own.position.x - 1);
        int right = box.cellAlong(own.position.x + 1);
        Vec force = new Vec(0, 0);
        for (int row = box.cellAlong(own.position.y - 1); row <= box.cellAlong(own.position.y + 1); row++) {
            // The particles of neighbouring cells in a row lie end to end.
            int end = starts.get(row * box.side + right + 1);
            for (int other = starts.get(row * box.side + left); other < end; other++) {
                force = own.pushedBy(sorted.get(other), force);
            }
        }
        return force;
    }

    static Moments energyOf(Device gpu, RecordArray<Particle> particles, Kind kind) {
        try (RecordArray<Moments> result = gpu.records(Moments.class, 1)) {
            Reduce.fold(
                    gpu,
                    particles.length(),
                    result,
                    Moments.NONE,
                    i -> particles.get(i).kind == kind
                            ? new Moments(1, particles.get(i).energy(), 0)
                            : Moments.NONE,
                    Moments::and);
            return result.get(0);
        }
    }

    static Box boxFor(int n) {
        return new Box((int) Math.ceil(SPACING * Math.ceil(Math.sqrt(n))));
    }

    /** On a lattice, each at speed 2 in a random direction. */
    static Particle[] start(int n) {
        int perRow = (int) Math.ceil(Math.sqrt(n));
        Random random = new Random(42);
        Particle[] particles = new Particle[n];
        for (int i = 0; i < n; i++) {
            double angle = random.nextDouble(2 * Math.PI);
            int row = i / perRow;
            particles[i] = new Particle(
                    i,
                    i % 2 == 0 ? Kind.LIGHT : Kind.HEAVY,
                    new Vec(SPACING * (i % perRow + 0.5f), SPACING * (row + 0.5f)),
                    new Vec(2 * (float) Math.cos(angle), 2 * (float) Math.sin(angle)));
        }
        return particles;
    }

    public static void main(String[] args) {
        if (!String.join(" ", args).matches("(([2-9]|[1-9]\\d{1,6})( [1-9]\\d{0,5})?)?")) {
            throw new IllegalArgumentException("Usage: Particles.java [particles, 2 to 9999999 [steps, 1 to 999999]]");
        }
        int n = args.length > 0 ? Integer.parseInt(args[0]) : 100_000;
        int steps = args.length > 1 ? Integer.parseInt(args[1]) : 400;

        try (Device gpu = Sugarcube.open();
                RecordArray<Particle> particles = gpu.records(start(n));
                Graph step = captureStep(gpu, particles, boxFor(n))) {
            System.out.println("Device: " + gpu.info());
            for (int done = 0; done <= steps; done++) {
                if (done % Math.ceilDiv(steps, REPORTS) == 0 || done == steps) {
                    System.out.println(
                            "Step " + done + ": energy of light discs " + energyOf(gpu, particles, Kind.LIGHT)
                                    + ", of heavy ones " + energyOf(gpu, particles, Kind.HEAVY));
                }
                if (done < steps) {
                    step.replay();
                }
            }
        }
    }
}

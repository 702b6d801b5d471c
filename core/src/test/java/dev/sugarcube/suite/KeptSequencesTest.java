package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Graph;
import dev.sugarcube.KeepScope;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Random launches, replays, scopes and changes of the host's give what plain Java does, however kernels lay the data out. */
class KeptSequencesTest {
    private static final int N = 70;
    private static final int KERNELS = 12;

    private record Pair(int a, int b) {}

    private static final class Body {
        int x;
        int y;
        int[] marks;

        Body(int length) {
            marks = new int[length];
        }
    }

    private static final class World {
        final Body[] bodies =
                IntStream.range(0, N).mapToObj(i -> new Body(1 + i % 3)).toArray(Body[]::new);
        final Body[] reversed = Arrays.asList(bodies).reversed().toArray(Body[]::new);
        final Pair[] pairs = IntStream.range(0, N).mapToObj(i -> new Pair(i, 1)).toArray(Pair[]::new);
        final List<Pair> list = new ArrayList<>(Arrays.asList(pairs));
        final int[][] matrix = new int[N][2];
        final int[] out = new int[N];

        Kernel1D kernel(int kind, int at) {
            Body one = bodies[at];
            int[] row = matrix[at];
            int[] marks = one.marks;
            return switch (kind) {
                case 0 -> i -> bodies[i].x += bodies[i].y + i;
                case 1 -> i -> reversed[i].y += reversed[i].x + 1;
                case 2 -> i -> out[i] += one.x + one.y + marks[0] + row[0];
                case 3 -> i -> bodies[i].marks[0] += bodies[i].x + 1;
                case 4 -> _ -> marks[0] += 3;
                case 5 -> i -> pairs[i] = new Pair(pairs[i].a + pairs[i].b, out[i]);
                case 6 -> i -> pairs[i] = at < 0 ? null : new Pair(pairs[i].b, pairs[i].a);
                case 7 -> i -> matrix[i][0] += matrix[i][1] + reversed[i].marks[0];
                case 8 -> i -> row[i % 2] += 5;
                case 9 -> i -> list.set(i, new Pair(list.get(i).a + pairs[i].a, 2));
                case 10 -> i -> out[i] += list.get(i).a;
                default -> i -> out[i] += matrix[i][0];
            };
        }

        void change(int kind, int at, int value) {
            switch (kind) {
                case 0 -> bodies[at].x = value;
                case 1 -> bodies[at].marks = new int[] {value};
                case 2 -> pairs[at] = new Pair(value, value);
                case 3 -> matrix[at][1] = value;
                case 4 -> Collections.swap(Arrays.asList(matrix), 0, at);
                case 5 -> list.set(at, new Pair(value, 0));
                default -> list.add(new Pair(value, value));
            }
        }

        String state() {
            Object[] fields = Arrays.stream(bodies)
                    .map(body -> new Object[] {body.x, body.y, body.marks})
                    .toArray();
            return Arrays.deepToString(new Object[] {fields, pairs, list, matrix, out});
        }
    }

    /** The bookkeeping is the same on every device. */
    @Test
    void bothSidesEndAsInPlainJava() {
        try (Device device = Sugarcube.open("cpu")) {
            int replays = 0;
            for (int seed = 0; seed < 40; seed++) {
                replays += trySequence(device, seed);
            }
            assertThat(replays).isGreaterThan(50);
            assertThat(device.memory().arrays()).isZero();
        }
    }

    /** Returns how many replays have run. */
    private static int trySequence(Device device, int seed) {
        Random random = new Random(seed);
        World kept = new World();
        World model = new World();
        KeepScope outer = device.keep(kept);
        Deque<KeepScope> scopes = new ArrayDeque<>();
        Graph graph = device.capture(() -> {});
        Kernel1D replayed = _ -> {};
        int replays = 0;
        for (int step = 0; step < 60; step++) {
            int kind = random.nextInt(KERNELS);
            int at = random.nextInt(N);
            try {
                switch (random.nextInt(10)) {
                    case 0 -> {
                        outer.sync();
                        assertThat(kept.state()).as("seed %d", seed).isEqualTo(model.state());
                        kept.change(kind % 7, at, step);
                        model.change(kind % 7, at, step);
                        outer.sync();
                    }
                    case 1 -> {
                        Object[] parts = {
                            kept.bodies, kept.bodies[at], kept.matrix, kept.matrix[at], kept.pairs, kept.list
                        };
                        scopes.push(device.keep(parts[kind % parts.length]));
                    }
                    case 2 -> {
                        if (!scopes.isEmpty()) {
                            (kind % 2 == 0 ? scopes.removeFirst() : scopes.removeLast()).close();
                        }
                    }
                    case 3 -> {
                        Graph next = device.capture(() -> device.forEach(N, kept.kernel(kind, at)));
                        graph.close();
                        graph = next;
                        replayed = model.kernel(kind, at);
                    }
                    case 4, 5 -> {
                        graph.replay();
                        IntStream.range(0, N).forEach(replayed::run);
                        replays++;
                    }
                    default -> {
                        device.forEach(N, kept.kernel(kind, at));
                        IntStream.range(0, N).forEach(model.kernel(kind, at)::run);
                    }
                }
            } catch (SugarcubeException refusal) {
                assertThat(refusal).hasMessageFindingMatch("cannot be (captured|replayed)");
            }
        }
        graph.close();
        outer.close();
        scopes.forEach(KeepScope::close);
        assertThat(kept.state()).as("seed %d", seed).isEqualTo(model.state());
        return replays;
    }
}

package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFaultsLikeJava;
import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.ObjectGraphs.assertSameEffect;
import static dev.sugarcube.testing.ObjectGraphs.describe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Arrays and lists of objects that a launch packs, and writes back. */
@SuppressWarnings({"NullAway", "EnumOrdinal", "ArrayRecordComponent", "ReferenceEquality"})
@SoftwareGpus("vulkan")
class CapturedObjectsTest {
    private static final int N = 200;

    enum State {
        NEW,
        SEEN {},
        DONE
    }

    record Vec(float x, float y) {
        Vec plus(Vec other) {
            return new Vec(x + other.x, y + other.y);
        }
    }

    record Particle(Vec position, Vec speed, State state, String name) {
        static Particle of(int i) {
            return new Particle(new Vec(i, -i), new Vec(1, i % 3), State.values()[i % 3], i % 4 == 0 ? null : "p" + i);
        }

        Particle step() {
            return new Particle(position.plus(speed), speed, state == State.NEW ? State.SEEN : state, name);
        }
    }

    static class Body {
        int id;
        float x;
        long big;
        byte small;
        boolean flag;
        Vec speed;
        State state = State.NEW;
        Body partner;

        Body(int i) {
            x = i;
            speed = new Vec(i, 2);
        }
    }

    sealed interface Shape {
        int area();
    }

    record Square(int side) implements Shape {
        @Override
        public int area() {
            return side * side;
        }
    }

    record Box(int width, Integer height) implements Shape {
        @Override
        public int area() {
            return height == null ? -1 : width * height;
        }
    }

    record Pair<A, B>(A first, B second) {}

    private static <T> T[] fill(T[] array, IntFunction<T> element) {
        Arrays.setAll(array, element);
        return array;
    }

    @OnEveryDevice
    void recordsAreReplacedAtAnySize(Device device) {
        for (int n : new int[] {1, 3, N}) {
            assertSameEffect(device, n, () -> fill(new Particle[n], Particle::of), ps -> i -> ps[i] = ps[i].step());
        }
    }

    @OnEveryDevice
    void aLongArrayIsPackedInChunksAgainAndAgain(Device device) {
        Particle[] ps = fill(new Particle[70_000], Particle::of);
        Particle[] expected = fill(ps.clone(), i -> ps[i].step().step());

        for (int step = 0; step < 2; step++) {
            device.forEach(ps.length, i -> ps[i] = ps[i].step());
        }

        assertThat(Arrays.mismatch(ps, expected)).isEqualTo(-1);
    }

    @OnEveryDevice
    void anItemReadsWhatItHasStored(Device device) {
        assertSameEffect(device, N, () -> fill(new Vec[N], i -> i % 5 == 0 ? null : new Vec(i, 1)), vs -> i -> {
            for (int k = 0; k < i % 4; k++) {
                vs[i] = vs[i] == null ? new Vec(0, 1) : k == 2 ? null : vs[i].plus(vs[i]);
            }
        });
    }

    @OnEveryDevice
    void objectsKeepTheirIdentityWhenTheyMove(Device device) {
        assertSameEffect(
                device,
                N / 2,
                () -> {
                    Body[] bodies = fill(new Body[N], Body::new);
                    return new Pair<>(bodies.clone(), bodies);
                },
                both -> i -> {
                    Body[] bodies = both.second;
                    Body first = bodies[i];
                    bodies[i] = bodies[N - 1 - i];
                    bodies[N - 1 - i] = first;
                    first.id = i;
                });
    }

    @OnEveryDevice
    void fieldsOfEveryTypeAreAssigned(Device device) {
        for (int n : new int[] {8, N}) {
            assertSameEffect(device, n, () -> fill(new Body[n], Body::new), bodies -> i -> {
                Body body = bodies[i];
                body.id = i;
                body.x += body.speed.x;
                body.big = (long) i << 40;
                body.small -= (byte) (3 * i);
                body.flag = i % 2 == 0;
                body.state = body.flag ? State.DONE : body.state;
                body.speed = body.speed.plus(body.speed);
                body.partner = bodies[(i + 1) % n];
            });
        }
    }

    @OnEveryDevice
    void twoReferencesToOneObjectBothCount(Device device) {
        for (int distinct : new int[] {N, 7}) {
            assertSameEffect(
                    device,
                    N,
                    () -> {
                        Body[] few = fill(new Body[distinct], Body::new);
                        return fill(new Body[N], i -> few[i % distinct]);
                    },
                    bodies -> i -> bodies[i].x += 1);
        }
    }

    @OnEveryDevice
    void anElementMayAlsoBeCapturedByItself(Device device) {
        assertSameEffect(device, N, () -> fill(new Body[N], Body::new), bodies -> {
            Body sun = bodies[5];
            return i -> {
                if (bodies[i] != sun) {
                    bodies[i].x -= sun.x;
                } else {
                    bodies[i].id = 9;
                    bodies[i].big = sun.id;
                }
            };
        });
    }

    @OnEveryDevice
    void listsAreReadAndSet(Device device) {
        List<IntFunction<List<Integer>>> lists = List.of(
                n -> new ArrayList<>(IntStream.range(0, n).boxed().toList()),
                n -> Arrays.asList(fill(new Integer[n], i -> i)),
                n -> new ArrayList<>(IntStream.range(0, 2 * n).boxed().toList()).subList(3, n + 3));
        List<Vec> steps = IntStream.range(0, N).mapToObj(i -> new Vec(i, 0)).toList();
        for (IntFunction<List<Integer>> list : lists) {
            assertSameEffect(
                    device, N, () -> list.apply(N), boxes -> i -> boxes.set(i, boxes.get(i) + (int) steps.get(i).x));
        }
    }

    @OnEveryDevice
    void classesMixAndNest(Device device) {
        IntFunction<Shape> shape =
                i -> i % 7 == 0 ? null : i % 2 == 0 ? new Square(i) : new Box(i, i % 3 == 0 ? null : 2);
        List<List<Shape>> groups = IntStream.range(0, N)
                .<List<Shape>>mapToObj(i -> i % 5 == 0
                        ? List.of(new Square(i))
                        : new ArrayList<>(Arrays.asList(fill(new Shape[i % 9], shape))))
                .toList();
        IntUnaryOperator[] functions = fill(new IntUnaryOperator[N], i -> i % 2 == 0 ? v -> v + i : v -> -v);
        assertSameEffect(device, N, () -> new int[N], out -> i -> {
            for (Shape member : groups.get(i)) {
                out[i] += switch (member) {
                    case null -> 1000;
                    case Square(int side) when side > 50 -> side;
                    default -> member.area();
                };
            }
            out[i] = functions[i].applyAsInt(out[i]);
        });
    }

    @OnEveryDevice
    void raggedRowsAreReadWrittenAndMoved(Device device) {
        IntFunction<int[]> row =
                i -> i % 11 == 3 ? null : IntStream.range(i, i + i % 40).toArray();
        assertSameEffect(device, N, () -> new Pair<>(fill(new int[N][], row), new int[N][]), both -> i -> {
            int[] own = both.first[i];
            for (int k = 1; own != null && k < own.length; k++) {
                own[k] += own[k - 1];
            }
            both.second[N - 1 - i] = own;
        });
    }

    @OnEveryDevice
    void aRaggedRowMayAlsoBeTheOutput(Device device) {
        assertSameEffect(device, N, () -> fill(new int[N][], i -> new int[i == 4 ? N : i % 3]), rows -> {
            int[] out = rows[4];
            return i -> {
                out[i] = i;
                out[i] += rows[i].length + rows[4][i];
            };
        });
    }

    record Doubled(int value) {
        Doubled {
            value *= 2;
        }
    }

    @OnEveryDevice
    void aConstructorRunsOnce(Device device) {
        assertSameEffect(device, N, () -> new Object[N], out -> i -> {
            Body body = new Body(i);
            body.id = 3;
            out[i] = i % 3 == 0 ? new Doubled(i) : i % 3 == 1 ? body : "none";
        });
    }

    @OnEveryDevice
    void racesOnFieldsAndSlotsAreFound(Device device) {
        Body[] bodies = fill(new Body[N], Body::new);
        Vec[] vs = fill(new Vec[N], i -> new Vec(i, i));
        Body[] twice = fill(new Body[N], i -> bodies[i / 2]);

        assertRace(() -> device.forEach(N - 1, i -> bodies[i].x = bodies[i + 1].x), "field Body.x in array bodies");
        assertRace(() -> device.forEach(N - 1, i -> vs[i] = vs[i].plus(vs[i + 1])), "array vs");
        assertRace(() -> device.forEach(N, i -> vs[0] = new Vec(i, i)), "array vs");
        assertRace(() -> device.forEach(N, i -> twice[i].x = 2 * twice[i].x + i), "field Body.x in array twice");
    }

    private static void visit(Body body, int[] count) {
        if (!body.flag) {
            body.flag = true;
            count[0]++;
        }
    }

    @OnEveryDevice
    void oneItemClaimsAFlagInAField(Device device) {
        assertSameEffect(
                device,
                N,
                () -> new Pair<>(fill(new Body[N], Body::new), new int[1]),
                both -> i -> visit(both.first[i / 2], both.second));
        assertSameEffect(
                device,
                N,
                () -> new Pair<>(fill(new Body[N], i -> i % 2 == 0 ? new Body(i) : new Body(i) {}), new int[2]),
                both -> i -> {
                    Body body = both.first[i / 2];
                    visit(body, both.second);
                    if (body.state == State.NEW) {
                        body.state = State.SEEN;
                        both.second[1]++;
                    }
                });
    }

    @OnEveryDevice
    void anAllowedRaceReadsAnOldOrANewObject(Device device) {
        Vec[] vs = fill(new Vec[N], i -> i % 2 == 0 ? null : new Vec(1, 1));
        float[] seen = new float[N];

        device.allowRaces().forEach(N, i -> {
            Vec before = vs[(i + N - 1) % N];
            seen[i] = before == null ? 3 : before.x;
            vs[i] = new Vec(2, 2);
        });

        assertThat(seen).containsAnyOf(1, 2).doesNotContain(0);
    }

    private static void assertRace(Runnable launch, String memory) {
        assertThatThrownBy(launch::run)
                .isInstanceOf(SugarcubeException.class)
                .hasMessageContainingAll("Race on element", memory);
    }

    record Priced(BigDecimal price, FloatArray history, int count) {}

    @OnEveryDevice
    void whatCannotBePackedIsNamedAndNothingChanges(Device device) {
        try (FloatArray history = device.floats(4)) {
            Priced[] items = fill(new Priced[N], i -> new Priced(BigDecimal.TEN, history, i));
            Body[] bodies = fill(new Body[N], Body::new);
            List<String> before = describe(bodies);

            assertRefused(
                    () -> device.forEach(N, i -> bodies[i].id = items[i].price.signum()),
                    "field Priced.price in array items",
                    "java.math.BigDecimal");
            assertRefused(() -> device.forEach(N, i -> bodies[i].x = items[i].history.get(0)), "field Priced.history");
            Priced[] few = Arrays.copyOf(items, 3);
            assertRefused(() -> device.forEach(3, i -> bodies[i].id = few[i].price.signum()), "field Priced.price");
            assertRefused(
                    () -> device.forEach(N, i -> {
                        Body made = new Body(i);
                        bodies[i].partner = made;
                        made.id = 1;
                    }),
                    "once it has stored it");

            assertThat(describe(bodies)).isEqualTo(before);
            assertSameEffect(device, N, () -> new int[N], out -> i -> out[i] = items[i].count);
        }
    }

    @OnEveryDevice
    void aNullFaultsAndEarlierStoresStay(Device device) {
        Body[] bodies = fill(new Body[N], i -> i == N - 1 ? null : new Body(i));
        Object[] squares = new Square[N];

        assertThatThrownBy(() -> device.forEach(N, i -> bodies[i].id = i))
                .isInstanceOf(KernelFaultException.class)
                .hasCauseInstanceOf(NullPointerException.class);
        assertFaultsLikeJava(device, N, i -> squares[i] = i < 9 ? new Square(i) : new Box(i, 1));

        assertThat(bodies[0].id + bodies[7].id).isEqualTo(7);
    }

    @OnEveryDevice
    void aShortArrayMayHoldDeviceArraysBesideAPackedTree(Device device) {
        TreeMap<Integer, Integer> squares = new TreeMap<>();
        IntStream.range(0, N).forEach(i -> squares.put(i, i * i));
        try (FloatArray first = device.floats(1);
                FloatArray second = device.floats(1)) {
            FloatArray[] both = {first, second};

            device.forEach(2, i -> both[i].set(0, squares.get(i + 8)));

            assertThat(second.toArray()).containsExactly(81);
        }
    }

    record Wide(int a, int b, int c, int d, int e, int f, int g, float h, float j, float k, float l, char m, short o) {}

    @OnEveryDevice
    void manyColumnsShareBuffers(Device device) {
        assertSameEffect(
                device,
                N,
                () -> fill(new Wide[N], i -> new Wide(i, 1, 2, 3, 4, 5, -i, i, 7, 8, 9, (char) -i, (short) -i)),
                ws -> i -> {
                    Wide w = ws[i];
                    ws[i] = new Wide(w.b, w.c, w.d, w.e, w.f, w.g, w.a, w.j, w.k, w.l, w.h, (char) w.o, (short) w.m);
                });
    }

    @OnEveryDevice
    void aGraphKeepsWhatFieldsHeldInTheCapture(Device device) {
        Vec[] vs = fill(new Vec[N], i -> new Vec(i, 1));
        try (FloatArray sums = device.floats(N);
                Graph graph = device.capture(() -> device.forEach(N, i -> sums.set(i, sums.get(i) + vs[i].x)))) {
            vs[9] = null;
            graph.replay();
            graph.replay();

            assertThat(sums.toArray()[9]).isEqualTo(18);
        }
    }
}

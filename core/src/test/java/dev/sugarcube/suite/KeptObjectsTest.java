package dev.sugarcube.suite;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.Graph;
import dev.sugarcube.KeepConflictException;
import dev.sugarcube.KeepScope;
import dev.sugarcube.Launcher;
import dev.sugarcube.testing.OnEveryDevice;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Kept objects, lists and maps are packed once, and all kernels share their columns. */
class KeptObjectsTest {
    private static final int N = 100;

    private enum Charge {
        PLUS,
        MINUS
    }

    private record Vec(int x, int y) {}

    private record Particle(Vec at, int speed, Charge charge) {
        Particle step() {
            return new Particle(new Vec(at.x + speed, at.y), speed, charge == Charge.PLUS ? Charge.MINUS : Charge.PLUS);
        }
    }

    private static final class Body {
        final int mass;
        int x;
        int speed;

        Body(int mass) {
            this.mass = mass;
        }
    }

    private static Particle[] particles() {
        return IntStream.range(0, N)
                .mapToObj(i -> new Particle(new Vec(0, i), i, Charge.PLUS))
                .toArray(Particle[]::new);
    }

    private static Body[] bodies() {
        return IntStream.range(0, N).mapToObj(Body::new).toArray(Body[]::new);
    }

    private static void step(Launcher on, Particle[] from, Particle[] to) {
        on.forEach(N, i -> to[i] = from[i].step());
    }

    private static void step(Launcher on, Body[] bodies) {
        on.forEach(N, i -> bodies[i].speed += bodies[i].mass);
        on.forEach(N, i -> bodies[i].x += bodies[i].speed);
    }

    @OnEveryDevice
    void aGraphReplacesRecordsWithoutTheHost(Device device) {
        Particle[] ps = particles();
        Particle[] expected = particles();
        step(device, ps, ps);
        Particle before = ps[1];

        try (KeepScope scope = device.keep(ps);
                Graph graph = device.capture(() -> step(device, ps, ps))) {
            graph.replay();
            graph.replay();
            device.sync();
            assertThat(ps[1]).isSameAs(before);
            scope.sync();
            ps[0] = expected[7];
            scope.sync();
            graph.replay();
        }

        Arrays.setAll(
                expected,
                i -> i == 0
                        ? expected[7].step()
                        : expected[i].step().step().step().step());
        assertThat(ps).isEqualTo(expected);
    }

    @OnEveryDevice
    @SuppressWarnings("ReferenceEquality")
    void nullsAndIdentityAreJavasInAKeptArrayOfRecords(Device device) {
        Particle[] ps = particles();
        Particle[] next = new Particle[N];
        Particle third = ps[3];
        boolean[] same = new boolean[N];

        try (var _ = device.keep(ps, next, same)) {
            step(device, ps, next);
            device.forEach(N, i -> same[i] = ps[i] == third);
            step(device, next, ps);
            device.forEach(N, i -> next[i] = i % 2 == 0 ? null : ps[i]);
            assertThat(next).containsOnlyNulls();
        }

        assertThat(IntStream.range(0, N).filter(i -> same[i])).containsExactly(3);
        assertThat(ps[3]).isEqualTo(third.step().step()).isEqualTo(next[3]);
        assertThat(next[2]).isNull();
    }

    @OnEveryDevice
    void kernelsShareTheColumnsOfObjectsInAGraph(Device device) {
        Body[] bodies = bodies();

        try (KeepScope scope = device.keep(bodies);
                Graph graph = device.capture(() -> step(device, bodies))) {
            graph.replay();
            step(device, bodies);
            assertThat(bodies[5].x).isZero();
            scope.sync();
            assertThat(bodies[5].x).isEqualTo(5 + 10);
            bodies[5].speed = 100;
            scope.sync();
            graph.replay();

            Body fifth = bodies[5];
            int[] seen = new int[1];
            device.forEach(1, _ -> seen[0] = fifth.x);
            assertThat(seen).containsExactly(15 + 105);

            bodies[0] = new Body(1);
            scope.sync();
            assertThatThrownBy(graph::replay).hasMessageContaining("references have changed");
            step(device, bodies);
        }

        assertThat(bodies[0].x).isEqualTo(1);
        assertThat(bodies[5].x).isEqualTo(120 + 110);
    }

    @OnEveryDevice
    void bothSidesMayChangeOneObjectButNotOneField(Device device) {
        Body[] bodies = bodies();
        Body[] reversed = Arrays.asList(bodies).reversed().toArray(Body[]::new);
        KeepScope scope = device.keep(bodies);
        bodies[2].speed = -1;

        step(device, bodies);
        step(device, reversed);

        assertThatThrownBy(scope::close)
                .hasMessageContaining("the field speed of a kept Body")
                .isInstanceOfSatisfying(
                        KeepConflictException.class,
                        conflict -> assertThat(conflict.kernelsCopyOf(bodies[2]))
                                .extracting("speed", "mass")
                                .containsExactly(4, 2));
        assertThat(bodies[2]).extracting("speed", "x").containsExactly(-1, 6);
    }

    @OnEveryDevice
    void aGraphTakesNoFieldThatHasChangedOrThatItWrites(Device device) {
        Body one = new Body(1);
        Body[] all = {one};
        int[] seen = {0};
        Runnable read = () -> device.forEach(1, _ -> seen[0] = one.x);
        Runnable write = () -> device.forEach(4, _ -> all[0].x++);

        try (var _ = device.keep(all, seen);
                Graph graph = device.capture(read)) {
            graph.replay();
            write.run();
            assertThatThrownBy(graph::replay).hasMessageContaining("has changed the field x of a kept Body");
            assertThatThrownBy(() -> device.capture(() -> List.of(write, read).forEach(Runnable::run)))
                    .hasMessageContaining("writes the field x of a kept Body");
            read.run();
        }

        assertThat(seen).containsExactly(4);
    }

    @OnEveryDevice
    void raggedRowsAreSharedWithKernelsThatCaptureOne(Device device) {
        int[][] rows = IntStream.range(0, N).mapToObj(i -> new int[1 + i % 3]).toArray(int[][]::new);
        int[] row = rows[4];
        Runnable add = () -> device.forEach(N, i -> rows[i][rows[i].length - 1] += i);

        try (var _ = device.keep(rows);
                Graph graph = device.capture(add)) {
            graph.replay();
            device.forEach(2, i -> row[i] = 10 * row[i] + 1);
            graph.replay();
            rows[4][0] = 0;
        }

        assertThat(row).containsExactly(1, 45);
        assertThat(rows[99]).containsExactly(198);
    }

    @OnEveryDevice
    void noKernelReadsAStaleViewOfKeptMemory(Device device) {
        int[] array = new int[2];
        int[] out = new int[2];
        MemorySegment view = MemorySegment.ofArray(array);
        Runnable writeArray = () -> device.forEach(2, i -> array[i] += 1);
        Consumer<MemorySegment> read = from -> device.forEach(2, i -> out[i] = from.getAtIndex(JAVA_INT, i));
        String refusal = "whose memory is kept as another object";

        try (var _ = device.keep(array)) {
            assertThatThrownBy(() -> read.accept(view)).hasMessageContaining(refusal);
            assertThatThrownBy(() -> read.accept(view.asReadOnly())).hasMessageContaining(refusal);
        }
        try (KeepScope scope = device.keep(view)) {
            assertThatThrownBy(writeArray::run).hasMessageContaining(refusal);
            assertThatThrownBy(() -> read.accept(view.asSlice(0))).hasMessageContaining(refusal);
            try (KeepScope inner = device.keep(array)) {
                writeArray.run();
                assertThatThrownBy(() -> read.accept(view)).hasMessageContaining(refusal);
                inner.sync();
                scope.sync();
                read.accept(view);
            }
        }
        assertThat(out).containsOnly(1);
    }

    @OnEveryDevice
    void aSegmentConflictsByItsElementsAndMayEndBeforeItsScope(Device device) {
        Arena arena = Arena.ofConfined();
        MemorySegment ints = arena.allocateFrom(JAVA_INT, 1, 2, 3);
        int[] other = {0};
        KeepScope scope = device.keep(ints, other);

        try (Graph graph = device.capture(() ->
                device.forEach(2, i -> ints.setAtIndex(JAVA_INT, i, ints.getAtIndex(JAVA_INT, i) + 256)))) {
            graph.replay();
            ints.setAtIndex(JAVA_INT, 1, 7);
            ints.setAtIndex(JAVA_INT, 2, 9);
            assertThatThrownBy(scope::sync).hasMessageContaining("the element at byte 4");
            graph.replay();
            scope.sync();
        }
        assertThat(ints.toArray(JAVA_INT)).containsExactly(513, 263, 9);
        device.forEach(1, _ -> other[0] = 1);
        arena.close();

        assertThatThrownBy(scope::close).hasMessageContaining("its arena is closed");
        assertThat(other).containsExactly(1);
    }

    @OnEveryDevice
    void collectionsAreReadAsTheyWereAtTheLastExchange(Device device) {
        List<Integer> list = new ArrayList<>(IntStream.range(0, N).boxed().toList());
        Map<Integer, String> map = new HashMap<>();
        list.forEach(i -> map.put(i, "x".repeat(i % 7)));
        BitSet bits = new BitSet();
        bits.set(N);
        String text = "abc";
        int[] out = new int[N];
        Runnable read = () -> device.forEach(
                N, i -> out[i] = list.get(i) + map.get(i).length() + (bits.get(i) ? 1000 : 0) + text.charAt(0));

        try (KeepScope scope = device.keep(list, map, bits, text, out)) {
            list.set(1, 50);
            map.put(1, "");
            map.put(-1, "");
            bits.set(1);
            try (Graph graph = device.capture(read)) {
                graph.replay();
            }
            scope.sync();
            assertThat(out[1]).isEqualTo(1 + 1 + 'a');
            device.forEach(N, i -> list.set(i, list.get(i) + 1));
            read.run();
            assertThat(list.get(1)).isEqualTo(50);
            list.addAll(List.copyOf(list));
        }

        assertThat(out[1]).isEqualTo(51 + 1000 + 'a');
        assertThat(list.get(1)).isEqualTo(51);
    }
}

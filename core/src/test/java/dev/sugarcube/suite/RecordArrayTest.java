package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelEffects;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.RecordArray;
import dev.sugarcube.RecordType;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("EnumOrdinal")
class RecordArrayTest {
    private static final int COUNT = 37;

    private enum Phase {
        SOLID,
        LIQUID {
            @Override
            Phase next() {
                return GAS;
            }
        },
        GAS;

        Phase next() {
            return this == SOLID ? LIQUID : SOLID;
        }
    }

    private record Vec(float x, float y) {
        Vec plus(Vec other) {
            return new Vec(x + other.x, y + other.y);
        }
    }

    private record Body(Vec pos, Vec speed, int mass, Phase phase, boolean alive) {
        static Body at(int i) {
            return new Body(new Vec(i, -i), new Vec(0.5f, i % 4), 3 * i, Phase.values()[i % 3], i % 2 == 0);
        }

        Body step() {
            return new Body(pos.plus(speed), speed, mass, phase, alive);
        }

        Body withSpeed(Vec other) {
            return new Body(pos, other, mass, phase, alive);
        }
    }

    private record Every(boolean z, byte b, short s, char c, int i, long l, float f, double d, Phase phase) {
        static Every at(int i) {
            return new Every(
                    i % 3 == 0,
                    (byte) (-9 * i),
                    (short) (-999 * i),
                    (char) -i,
                    i,
                    -7L << i,
                    -0f * i,
                    i / 3.0,
                    Phase.values()[i % 3]);
        }

        Every next() {
            return new Every(
                    !z,
                    (byte) (b - 100),
                    (short) (s * 3),
                    (char) (c / 2 + 40_000),
                    i + b + s + c,
                    l * 5,
                    f - 1,
                    d * 3,
                    phase.next());
        }
    }

    private record Halved(int value, int other) {
        Halved {
            if (value == 0) {
                throw new IllegalArgumentException("zero");
            }
            value /= 2;
        }
    }

    private record Tally(int count, int most) {}

    private static <T> T[] generate(T[] array, IntFunction<T> element) {
        Arrays.setAll(array, element);
        return array;
    }

    private static Body[] bodies() {
        return generate(new Body[COUNT], Body::at);
    }

    @OnEveryDevice
    void everyKindOfComponentGoesThroughAKernel(Device device) {
        Every[] input = generate(new Every[COUNT], Every::at);
        try (RecordArray<Every> in = device.records(input);
                RecordArray<Every> out = device.records(Every.class, COUNT)) {
            device.forEach(COUNT, i -> out.set(i, in.get(in.length() - 1 - i).next()));

            assertThat(in.toArrayAsync().join()).isEqualTo(input);
            assertThat(out.toArray()).isEqualTo(generate(new Every[COUNT], i -> input[COUNT - 1 - i].next()));
        }
    }

    @OnEveryDevice
    void aKernelMovesRecordsFromAndToPlainArrays(Device device) {
        Body[] input = generate(new Body[100], Body::at);
        Body[] output = new Body[input.length];
        try (RecordArray<Body> all = device.records(Body.class, input.length)) {
            device.forEach(input.length, i -> all.set(i, input[i]));
            device.forEach(input.length, i -> output[i] = all.get(i));

            assertThat(output).isEqualTo(input);
        }
    }

    @OnEveryDevice
    void oneLambdaServesTwoRecordClasses(Device device) {
        record Local(Vec vec) {}

        assertSwapsTwo(device, new Local[] {new Local(new Vec(1, 2)), new Local(new Vec(3, 4))});
        assertSwapsTwo(device, new Vec[] {new Vec(5, 6), new Vec(7, 8)});
        assertSwapsTwo(device, new Tally[] {new Tally(1, 2), new Tally(3, 4)});
    }

    private static <T> void assertSwapsTwo(Device device, T[] two) {
        try (RecordArray<T> array = device.records(two)) {
            device.forEach(1, _ -> {
                RecordType<T> type = array.type();
                T first = array.get(0);
                array.set(0, array.get(1L));
                array.set(1L, type.fromWords(which -> type.word(first, which)));
            });

            assertThat(List.of(array.toArray())).containsExactly(two[1], two[0]);
        }
    }

    @OnEveryDevice
    void aConstructorRunsOnlyWhereTheCodeCallsIt(Device device) {
        Halved[] input = {new Halved(1, 0), new Halved(12, 0)};
        try (RecordArray<Halved> array = device.records(input);
                RecordArray<Halved> zeros = device.records(Halved.class, 1)) {
            device.forEach(
                    1,
                    _ -> array.set(
                            1, new Halved(array.get(1).value(), array.get(0).value() + 7)));

            assertThat(array.toArray()).containsExactly(input[0], new Halved(6, 7));
            assertThat(zeros.get(0)).isEqualTo(input[0]);
        }
    }

    @OnEveryDevice
    void slicesCopiesAndColumnsShareTheRecords(Device device) {
        Body[] expected = bodies();
        try (RecordArray<Body> all = device.records(expected)) {
            all.slice(1, 5).copyFrom(all.slice(0, 5));
            System.arraycopy(expected, 0, expected, 1, 5);
            all.slice(10, 3).fill(Body.at(100));
            Arrays.fill(expected, 10, 13, Body.at(100));
            all.slice(20, 2).set(1, Body.at(50));
            expected[21] = Body.at(50);
            try (FloatArray y = all.slice(30, 7).column("pos.y", FloatArray.class)) {
                y.set(1, 9);
            }
            all.column("alive", ByteArray.class).set(31, (byte) 2);
            expected[31] = new Body(new Vec(31, 9), expected[31].speed(), 93, Phase.LIQUID, true);

            assertThat(all.toArray()).isEqualTo(expected);
            assertThat(all.slice(5, 0).toArray()).isEmpty();
            assertThat(all.slice(0, 5).overlaps(all.slice(4, 5))).isTrue();
            assertThat(all.slice(0, 5).overlaps(all.slice(5, 5))).isFalse();
            assertThat(all.column("phase", IntArray.class).toArray())
                    .isEqualTo(Arrays.stream(expected)
                            .mapToInt(body -> body.phase().ordinal())
                            .toArray());
        }
    }

    @OnEveryDevice
    void aGraphReplaysAStep(Device device) {
        try (RecordArray<Body> all = device.records(bodies());
                Graph graph = device.capture(() ->
                        device.forEach(COUNT, i -> all.set(i, all.get(i).step())))) {
            graph.replay();
            graph.replay();

            assertThat(all.toArray())
                    .isEqualTo(generate(new Body[COUNT], i -> Body.at(i).step().step()));
        }
    }

    @OnEveryDevice
    void aKernelTouchesOnlyTheColumnsThatItUsesOrChanges(Device device) {
        try (RecordArray<Body> all = device.records(bodies())) {
            IntArray phases = all.column("phase", IntArray.class);
            // It would fail a launch that used it.
            phases.fill(-1);
            KernelEffects effects =
                    device.effectsOf(COUNT, 1, (i, _) -> all.set(i, all.get(i).step()));

            assertThat(all.type().columnNames())
                    .filteredOn(name -> effects.mayWrite(all.column(name)))
                    .containsExactly("pos.x", "pos.y");
            try (Graph step = device.capture(() ->
                    device.forEach(COUNT, i -> all.set(i, all.get(i).step())))) {
                step.replay();
            }
            assertThat(all.column("pos.x", FloatArray.class).get(2)).isEqualTo(2.5f);
        }
    }

    @OnEveryDevice
    void aRecordThatIsStoredBackUndoesAnEarlierStore(Device device) {
        try (RecordArray<Body> all = device.records(bodies())) {
            device.forEach(COUNT, i -> {
                Body old = all.get(i);
                all.set(i, Body.at(1));
                if (old.alive()) {
                    all.set(i, old);
                }
            });

            assertThat(all.toArray()).isEqualTo(generate(new Body[COUNT], i -> Body.at(i % 2 == 0 ? i : 1)));
        }
    }

    @OnEveryDevice
    void itemsMayReadTheComponentsThatNoneChanges(Device device) {
        try (RecordArray<Body> all = device.records(bodies())) {
            device.forEach(COUNT, i -> {
                Body other = all.get((i + 1) % COUNT);
                boolean pulls = other.alive() && other.phase() != Phase.GAS;
                all.set(i, all.get(i).withSpeed(pulls ? other.pos() : new Vec(0, 0)));
            });

            assertThat(all.toArray()).isEqualTo(generate(new Body[COUNT], i -> {
                Body other = Body.at((i + 1) % COUNT);
                return Body.at(i).withSpeed(other.alive() && other.phase() != Phase.GAS ? other.pos() : new Vec(0, 0));
            }));
            assertThat(assertRefused(() -> device.forEach(
                            COUNT - 1, i -> all.set(i, all.get(i + 1).step()))))
                    .containsPattern("^Race on element \\d+ of column pos.x of array all: ");
        }
    }

    @OnEveryDevice
    void itemsUpdateOneRecordTogether(Device device) {
        try (RecordArray<Tally> tallies = device.records(Tally.class, 2)) {
            device.forEach(1000, i -> {
                Tally old = tallies.get(i % 2);
                tallies.set(i % 2, new Tally(old.count() + 1, Math.max(old.most(), i)));
            });

            assertThat(tallies.toArray()).containsExactly(new Tally(500, 998), new Tally(500, 999));
        }
    }

    @OnEveryDevice
    void twoItemsMayNotStoreDifferentRecordsToOneElement(Device device) {
        int[] places = {0, 1, 2, 1};
        try (RecordArray<Tally> tallies = device.records(Tally.class, 3)) {
            device.forEach(4, i -> tallies.set(0, new Tally(1, i)));
            assertThat(tallies.get(0))
                    .isIn(IntStream.range(0, 4).mapToObj(i -> new Tally(1, i)).toList());

            assertThat(assertRefused(() -> device.forEach(4, i -> tallies.set(0, new Tally(i, -i)))))
                    .contains("Race on element 0 of column count of array tallies", "only one item store each record");
            assertThatThrownBy(() -> device.forEach(4, i -> tallies.set(places[i], new Tally(i, -i))))
                    .isInstanceOf(KernelFaultException.class)
                    .hasMessageContaining("Race on element 1 of column count of array tallies");
        }
    }

    @OnEveryDevice
    void aGroupSharesRecords(Device device) {
        Every zero = new Every(false, (byte) 0, (short) 0, '\0', 0, 0, 0, 0, Phase.SOLID);
        try (RecordArray<Every> all = device.records(generate(new Every[32], Every::at))) {
            device.launch(Grid.of(2, 16), item -> {
                Every[] tile = item.sharedRecords(Every.class, 17);
                tile[item.localIndex()] = all.get(item.globalIndex()).next();
                item.barrier();
                all.set(item.globalIndex(), tile[tile.length - 1 - item.localIndex()]);
            });

            assertThat(all.toArray())
                    .isEqualTo(generate(
                            new Every[32],
                            i -> i % 16 == 0
                                    ? zero
                                    : Every.at(i / 16 * 16 + 16 - i % 16).next()));
        }
    }

    @OnEveryDevice
    void aMissingBarrierNamesTheSharedRecords(Device device) {
        float[] out = new float[16];

        assertThatThrownBy(() -> device.launch(Grid.of(1, 16), item -> {
                    Vec[] tile = item.sharedRecords(Vec.class, 16);
                    tile[item.localIndex()] = new Vec(out.length, item.localIndex());
                    out[item.localIndex()] = tile[item.localIndex() ^ 1].y();
                }))
                .hasMessageContainingAll("of column y of a shared Vec[]", "item.barrier()");
    }

    @OnEveryDevice
    @SuppressWarnings("NullAway")
    void faultsNameTheArrayAndTheComponent(Device device) {
        try (RecordArray<Body> all = device.records(bodies())) {
            assertThat(assertFault(() -> {
                        device.forEach(COUNT + 1, i -> all.set(i, Body.at(1)));
                        device.sync();
                    }))
                    .contains("Index 37 out of bounds for length 37");

            all.copyFrom(bodies());
            assertThatThrownBy(() -> {
                        device.forEach(COUNT, i -> all.set(i, all.get(i).withSpeed(i == 5 ? null : new Vec(1, 1))));
                        device.sync();
                    })
                    .hasMessageContaining("The component speed of the Body is null")
                    .hasCauseInstanceOf(NullPointerException.class);

            all.copyFrom(bodies());
            all.column("phase", IntArray.class).set(2, 3);
            int[] out = new int[COUNT];
            assertThatThrownBy(() -> device.forEach(
                            COUNT, i -> out[i] = all.get(i).phase().ordinal()))
                    .hasMessageContaining("The column phase holds no ordinal of Phase, but 3");
            assertThatThrownBy(all::toArray).hasMessageContaining("no ordinal of Phase, but 3");
        }
    }

    @OnEveryDevice
    @SuppressWarnings("NullAway")
    void badInputOnTheHostChangesNothing(Device device) {
        Body[] holed = generate(new Body[COUNT], _ -> Body.at(0));
        holed[30] = new Body(new Vec(0, 0), new Vec(0, 0), 0, null, true);
        RecordArray<Body> all = device.records(bodies());
        FloatArray lent = all.column("pos.x", FloatArray.class);

        assertThatNullPointerException()
                .isThrownBy(() -> all.copyFrom(holed))
                .withMessageStartingWith("The component phase of the Body at index 30 is null");
        assertThatNullPointerException().isThrownBy(() -> all.set(0, null)).withMessageStartingWith("The Body is null");
        assertThatIllegalArgumentException().isThrownBy(() -> all.copyFrom(new Body[3]));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> all.column("pos"))
                .withMessageContaining("[pos.x, pos.y, ");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> all.column("mass", FloatArray.class))
                .withMessageContaining("IntArray.class");
        assertThatIllegalArgumentException().isThrownBy(() -> device.records(Body.class, -1));
        assertThat(all.toArray()).isEqualTo(bodies());

        all.close();
        assertThatThrownBy(all::toArray).hasMessageContaining("closed");
        assertThatThrownBy(lent::toArray).hasMessageContaining("closed");
    }

    @Test
    void aClassThatCannotLieInColumnsIsRefusedByItsComponent() {
        record Box<T>(T value) {}
        record Named(Vec pos, Box<Float> box) {}
        record Text(int id, String name) {}
        record Link(int value, Link next) {}
        record Empty() {}

        assertUnfit(Named.class, "The component box.value of Named cannot lie in a column: its type is the variable T");
        assertUnfit(Text.class, "The component name of Text cannot lie in a column: its type is String");
        assertUnfit(Link.class, "The component next of Link cannot lie in a column: it makes Link contain itself");
        assertUnfit(Empty.class, "Empty has no numbers");
        assertUnfit(String.class, "java.lang.String is not a record");
    }

    private static void assertUnfit(Class<?> type, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RecordType.of(type))
                .withMessageStartingWith(message);
    }
}

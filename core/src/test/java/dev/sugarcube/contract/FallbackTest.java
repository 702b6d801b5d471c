package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.Graph;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tuner;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A winner that cannot take a call gives way to the next candidate. On the fake device fewer launches are quicker. */
@NeverHangs
class FallbackTest {
    private static final Tuner<Integer> WIDTHS = Tuner.of("widths", List.of(4, 1));

    /** How a width fails where it does not divide the length, after work that has added to the array. */
    enum Failure {
        THROWS,
        IS_REFUSED,
        FAULTS
    }

    private int calls;

    /** Adds 11 to each element. */
    private int add(Device device, IntArray array, Failure failure) {
        int n = array.length();
        return WIDTHS.forSizes(n).run(device, width -> {
            calls++;
            IntParam one = new IntParam(1);
            try (IntArray tens = device.ints(new int[] {10})) {
                device.forEach(n, i -> array.set(i, array.get(i) + one.get() * tens.get(0)));
            }
            if (n % width != 0 && failure == Failure.THROWS) {
                throw new IllegalArgumentException(width + " does not divide " + n);
            } else if (n % width != 0 && failure == Failure.IS_REFUSED) {
                device.launch(Grid.of(1, 1 << 20), _ -> array.set(0, 0));
            }
            int step = width;
            device.forEach(Math.ceilDiv(n, width), i -> {
                for (int j = 0; j < step; j++) {
                    array.set(i * step + j, array.get(i * step + j) + 1);
                }
            });
            if (width == 1) {
                device.forEach(n, i -> array.set(i, array.get(i)));
            }
        });
    }

    private void assertAlternates(Device device, Failure failure) {
        try (IntArray even = device.ints(64);
                IntArray odd = device.ints(62)) {
            for (int round = 1; round <= 3; round++) {
                assertThat(add(device, even, failure)).isEqualTo(4);
                assertThat(add(device, odd, failure)).isEqualTo(1);
                assertThat(even.toArray()).containsOnly(11 * round);
                assertThat(odd.toArray()).containsOnly(11 * round);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void theNextCandidateRunsAloneAndNothingIsTunedAgain(Failure failure) {
        for (boolean isOn : new boolean[] {true, false}) {
            try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("autotune", isOn))) {
                Device device = fake.device();
                assertAlternates(device, failure);

                try (IntArray array = device.ints(64)) {
                    calls = 0;
                    add(device, array, failure);
                    assertThat(calls).isOne();
                    add(device, array.slice(0, 62), failure);
                    assertThat(calls).isEqualTo(failure == Failure.FAULTS ? 2 : 3);
                }
                fake.assertNothingIsHeld();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void soDoesItOnTheDebugDevice(Failure failure) {
        try (Device device = Sugarcube.open("debug")) {
            assertAlternates(device, failure);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSavedWinnerGivesWayToo(Failure failure, @TempDir Path folder) {
        for (int n : new int[] {64, 62}) {
            try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("cacheDirectory", folder.toString()))) {
                IntArray array = fake.device().ints(n);
                assertThat(add(fake.device(), array, failure)).isEqualTo(n == 64 ? 4 : 1);
                assertThat(array.toArray()).containsOnly(11);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCaptureRecordsOnlyTheCandidateThatTakesTheWork(Failure failure) {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            try (IntArray whole = device.ints(64)) {
                IntArray array = whole.slice(0, 62);
                add(device, whole, failure);
                if (failure == Failure.FAULTS) {
                    add(device, array, failure);
                }
                whole.fill(0);
                try (Graph graph = device.capture(() -> add(device, array, failure))) {
                    graph.replay();
                    graph.replay();
                }
                assertThat(array.toArray()).containsOnly(22);
            }
            fake.assertNothingIsHeld();
        }
    }

    @Test
    void writesOnAnyStreamAndAnInnerTunersWorkAreDroppedAsWell() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            DeviceStream stream = device.newStream();
            try (IntArray array = device.ints(64);
                    IntArray marks = device.ints(5)) {
                for (boolean refuses : new boolean[] {false, true}) {
                    marks.fill(0);
                    array.fill(0);
                    int taken = WIDTHS.run(device, width -> {
                        add(device, array, Failure.THROWS);
                        stream.run(() -> marks.set(width, 1));
                        if (width == 1) {
                            Kernels.copy(stream, marks, marks);
                        } else if (refuses) {
                            throw new IllegalStateException();
                        }
                    });
                    assertThat(taken).isEqualTo(refuses ? 1 : 4);
                    assertThat(marks.toArray()).containsExactly(0, refuses ? 1 : 0, 0, 0, refuses ? 0 : 1);
                    assertThat(array.toArray()).containsOnly(11);
                }
            }
            fake.assertNothingIsHeld();
        }
    }

    @Test
    void aCandidateCannotEndItsOwnTrial() {
        try (Device device = Sugarcube.open("cpu", Settings.of().with("cache", false));
                IntArray array = device.ints(4)) {
            int winner = Tuner.of("ends", List.of(1, 2)).run(device, amount -> {
                if (amount == 1) {
                    device.stream().endCapture().close();
                }
                device.forEach(4, i -> array.set(i, array.get(i) + 10));
            });
            assertThat(winner).isEqualTo(2);
            assertThat(array.toArray()).containsOnly(10);
        }
    }

    @Test
    void aPlainArrayIsLeftAloneByACandidateThatThrowsAfterItsLaunch() {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("autotune", false))) {
            for (int n : new int[] {64, 62, 64}) {
                int[] plain = new int[n];
                WIDTHS.forSizes(n).run(fake.device(), width -> {
                    fake.device().forEach(n, i -> plain[i] += width);
                    if (n % width != 0) {
                        throw new IllegalArgumentException();
                    }
                });
                assertThat(plain).containsOnly(n == 64 ? 4 : 1);
            }
        }
    }

    @Test
    void ifAllThrowNothingRunsAndIfAllFaultTheWinnerDoes() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(1);
            class Work {
                int run(int n) {
                    return WIDTHS.forSizes(n).run(device, width -> {
                        Kernels.increment(device, array);
                        if (n == 7) {
                            throw new IllegalStateException("no " + width);
                        } else if (n == 6) {
                            Kernels.spoil(device, array, width);
                        }
                    });
                }
            }
            new Work().run(8);

            assertThatThrownBy(() -> new Work().run(7)).hasMessageContainingAll("Every candidate", "no 4", "no 1");
            assertThat(array.toArray()).containsExactly(1);
            assertThat(new Work().run(6)).isEqualTo(4);
            assertFault(device::sync, "with 4");
        }
    }

    /** Adds one to an array for each round, by way of a temporary array. */
    private static int addInRounds(Device device, IntArray sum, int rounds, int temporaryLength) {
        return WIDTHS.run(device, _ -> {
            for (int round = 0; round < rounds; round++) {
                try (IntArray temporary = device.uninitializedInts(temporaryLength)) {
                    device.forEach(1, i -> temporary.set(i, 1));
                    device.forEach(1, i -> sum.set(i, sum.get(i) + temporary.get(i)));
                }
            }
        });
    }

    @Test
    void anActionMayGoThroughMoreTemporariesThanFitAtOnce() {
        try (FakeDevice fake = new FakeAdapter().memoryBytes(8 << 20).start()) {
            Device device = fake.device();
            try (IntArray sum = device.ints(1)) {
                addInRounds(device, sum, 1, 1 << 17);
                addInRounds(device, sum, 40, 1 << 17);
                assertThat(sum.toArray()).containsExactly(41);
            }
            fake.assertNothingIsHeld();
        }
    }

    @Test
    void aCandidateThatCouldNeverFitStillGivesWay() {
        try (FakeDevice fake =
                new FakeAdapter().memoryBytes(8 << 20).start(Settings.of().with("autotune", false))) {
            Device device = fake.device();
            IntArray sum = device.ints(1);
            for (boolean isGreedy : new boolean[] {false, true}) {
                int taken = WIDTHS.run(device, width -> {
                    List<IntArray> all = new ArrayList<>();
                    try (IntArray one = device.ints(new int[] {1})) {
                        device.forEach(1, i -> sum.set(i, sum.get(i) + one.get(i)));
                    }
                    try {
                        while (isGreedy && width == 4) {
                            all.add(device.uninitializedInts(1 << 17));
                        }
                    } finally {
                        all.forEach(IntArray::close);
                    }
                });
                assertThat(taken).isEqualTo(isGreedy ? 1 : 4);
            }
            assertThat(sum.toArray()).containsExactly(2);
        }
    }

    @Test
    void eachListUnderOneNameHasItsOwnWinner() {
        record Way(int launches, IntSupplier unnamed) {}
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(1);
            List<Integer> winners = new ArrayList<>();
            for (List<Integer> counts : List.of(List.of(3, 1), List.of(1, 3), List.of(2, 3), List.of(3, 1))) {
                calls = 0;
                List<Way> ways = counts.stream()
                        .map(count -> new Way(count, () -> count))
                        .toList();
                Way winner = Tuner.of("same", ways).run(device, way -> {
                    calls++;
                    for (int i = 0; i < way.unnamed().getAsInt(); i++) {
                        Kernels.increment(device, array);
                    }
                });
                winners.add(winner.launches());
            }
            assertThat(winners).containsExactly(1, 1, 2, 1);
            assertThat(calls).as("calls for a list that was tuned before").isOne();
        }
    }
}

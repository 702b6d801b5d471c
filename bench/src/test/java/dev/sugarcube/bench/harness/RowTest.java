package dev.sugarcube.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowTest {
    private static final long MIB = 1 << 20;

    @ParameterizedTest
    @CsvSource({"2e-6, 2.00 us, 0.400x, met", "3e-6, 3.00 us, 0.600x, missed"})
    void aLatencyMustBeBelowItsShareOfThePeers(double seconds, String ours, String ratio, String verdict) {
        assertThat(Row.ofLatency("launch", seconds, "C", OptionalDouble.of(5e-6), 0.45))
                .isEqualTo(new Row("launch", ours, "5.00 us C", ratio, "<= 0.45x", verdict));
    }

    @ParameterizedTest
    @CsvSource({"5, 116, met", "3, 50, met", "6, 100, missed", "4, 117, missed"})
    void memoryIsFlatOnlyIfHeapAndResidentSetBothAre(long heap, long resident, String verdict) {
        var early = new Footprint(4 * MIB, OptionalLong.of(100 * MIB));
        var late = new Footprint(heap * MIB, OptionalLong.of(resident * MIB));
        String ours = "heap 4.0 to " + heap + ".0 MiB, RSS 100.0 to " + resident + ".0 MiB";

        assertThat(Row.ofGrowth("memory", early, late, MIB, 16 * MIB))
                .isEqualTo(new Row("memory", ours, "-", "-", "<= +1, +16 MiB", verdict));
    }

    @Test
    void aFlatHeapAloneDoesNotMeetTheTarget() {
        var heapOnly = Footprint.parse(new Footprint(MIB, OptionalLong.empty()).toLine());

        assertThat(Row.ofGrowth("memory", heapOnly, heapOnly, MIB, MIB).verdict())
                .isEqualTo("RSS not measured");
    }
}

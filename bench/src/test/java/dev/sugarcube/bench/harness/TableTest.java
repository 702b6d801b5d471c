package dev.sugarcube.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;

class TableTest {
    @Test
    void judgesEachRowAgainstItsTarget() {
        long bytes = 6_000_000_000L;
        List<Row> rows = List.of(
                Row.ofBandwidth("faster", bytes, 1, "loop", OptionalDouble.of(2), 0.9),
                Row.ofBandwidth("slower", bytes, 3, "loop", OptionalDouble.of(2), 0.9),
                Row.ofBandwidth("alone", bytes, 3, "loop", OptionalDouble.empty(), 0.9),
                Row.ofDuration("early", 1.25, 1.5),
                Row.ofDuration("late", 1.75, 1.5));

        assertThat(Table.of(rows)).isEqualTo("""
                | Work   | Ours     | Peer          | Ratio  | Target   | Result       |
                | ------ | -------- | ------------- | ------ | -------- | ------------ |
                | faster | 6.0 GB/s | 3.0 GB/s loop | 2.000x | >= 0.90x | met          |
                | slower | 2.0 GB/s | 3.0 GB/s loop | 0.667x | >= 0.90x | missed       |
                | alone  | 2.0 GB/s | loop          | -      | >= 0.90x | not measured |
                | early  | 1.250 s  | -             | -      | <= 1.5 s | met          |
                | late   | 1.750 s  | -             | -      | <= 1.5 s | missed       |
                """);
    }
}

package dev.sugarcube.bench.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;

class MathErrorsTest {
    @Test
    void theReferenceHasTwentyFiveDigits() {
        assertDigits(Precise.ONE.exp(), "2.718281828459045235360287471352");
        assertDigits(Precise.of(10).log(), "2.302585092994045684017991454684");
        assertDigits(Precise.of(2).sqrt(), "1.414213562373095048801688724209");
        assertDigits(Precise.of(2).cbrt(), "1.259921049894873164767210607278");
        assertDigits(Precise.atan2(Precise.ONE, Precise.ONE).scaled(4), "3.141592653589793238462643383279");
        assertDigits(Precise.ONE.sin(), "0.841470984807896506652502321630");
    }

    private static void assertDigits(Precise actual, String expected) {
        BigDecimal exact = new BigDecimal(actual.high()).add(new BigDecimal(actual.low()));
        assertThat(exact.subtract(new BigDecimal(expected)).abs()).isLessThan(new BigDecimal("1e-25"));
    }

    /** No result can be much closer than half an ulp for every argument, and Java allows none more than 2.5. */
    @Test
    void theJvmsErrorsAreWithinItsSpecification() {
        List<DeviceInfo> cpu = Sugarcube.devices().stream()
                .filter(device -> device.driver().equals("cpu"))
                .toList();
        List<List<String>> lines = MathErrors.measure(cpu, 2000);

        assertThat(lines.subList(1, lines.size())).hasSize(19).allSatisfy(cells -> {
            assertThat(Double.parseDouble(cells.get(2))).isBetween(0.45, 0.51);
            assertThat(Double.parseDouble(cells.get(3))).isBetween(0.45, 2.5);
        });
    }
}

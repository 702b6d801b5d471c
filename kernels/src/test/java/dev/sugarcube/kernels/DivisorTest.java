package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.kernels.common.Divisor;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DivisorTest {
    @Test
    void dividesAsJavaDoes() {
        Random random = new Random(1);
        IntStream.range(0, Integer.SIZE)
                .flatMap(bit -> IntStream.of((1 << bit) - 1, 1 << bit, (1 << bit) + 1, random.nextInt() >>> bit))
                .filter(value -> value > 0)
                .forEach(value -> {
                    Divisor divisor = Divisor.of(value);
                    int last = Integer.MAX_VALUE / value * value;
                    for (int dividend : new int[] {0, value - 1, value, last - 1, last, Integer.MAX_VALUE}) {
                        assertThat(divisor.quotient(dividend)).isEqualTo(dividend / value);
                        assertThat(divisor.remainder(dividend)).isEqualTo(dividend % value);
                    }
                });
    }
}

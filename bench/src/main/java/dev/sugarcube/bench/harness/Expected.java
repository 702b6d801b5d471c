package dev.sugarcube.bench.harness;

import dev.sugarcube.FloatArray;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** What plain Java gives for each element of a result, and the absolute error allowed. */
public record Expected(IntToDoubleFunction valueAt, double tolerance) {
    public void check(float[] actual) {
        check(actual, 0);
    }

    public void check(FloatArray actual) {
        for (int offset = 0; offset < actual.length(); offset += RandomFloats.CHUNK) {
            int count = Math.min(RandomFloats.CHUNK, actual.length() - offset);
            check(actual.slice(offset, count).toArray(), offset);
        }
    }

    private void check(float[] actual, int offset) {
        IntStream.range(0, actual.length)
                .parallel()
                .filter(i -> !isRight(actual[i], offset + i))
                .findFirst()
                .ifPresent(i -> {
                    throw new IllegalStateException("element %d is %s, but plain Java gives %s"
                            .formatted(offset + i, actual[i], (float) valueAt.applyAsDouble(offset + i)));
                });
    }

    private boolean isRight(float actual, int index) {
        return Math.abs(actual - valueAt.applyAsDouble(index)) <= tolerance;
    }
}

package dev.sugarcube.compiler.lower.arithmetic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Type;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Given a constant dividend too, the rewrite folds to what its instructions compute. */
class DivideByConstantsTest {
    @ParameterizedTest
    @EnumSource(names = {"DIVIDE", "REMAINDER", "DIVIDE_UNSIGNED", "REMAINDER_UNSIGNED"})
    void agreesWithJava(BinaryOp op) {
        SplittableRandom random = new SplittableRandom(1);
        long[] numbers = IntStream.range(0, Long.SIZE)
                .boxed()
                .flatMapToLong(
                        bit -> LongStream.of((1L << bit) - 1, 1L << bit, (1L << bit) + 1, random.nextLong() >> bit))
                .flatMap(number -> LongStream.of(number, -number))
                .toArray();
        for (long divisor : numbers) {
            for (int trial = 0; trial < 40; trial++) {
                long drawn = numbers[random.nextInt(numbers.length)];
                // The dividends beside a multiple are the first to go wrong.
                for (int step = -1; step <= 1; step++) {
                    if (divisor != 0) {
                        check(op, drawn + step, divisor);
                        check(op, drawn / divisor * divisor + step, divisor);
                    }
                    if ((int) divisor != 0) {
                        check(op, (int) drawn + step, (int) divisor);
                        check(op, (int) drawn / (int) divisor * (int) divisor + step, (int) divisor);
                    }
                }
            }
        }
    }

    private static void check(BinaryOp op, long dividend, long divisor) {
        check(op, Type.I64, dividend, divisor, inJava(op, dividend, divisor));
    }

    private static void check(BinaryOp op, int dividend, int divisor) {
        long mask = op.isUnsignedDivision() ? 0xFFFF_FFFFL : -1;
        check(op, Type.I32, dividend, divisor, inJava(op, dividend & mask, divisor & mask));
    }

    private static void check(BinaryOp op, Type type, long dividend, long divisor, long expected) {
        Binary division = new Binary(op, new Constant(type, dividend), new Constant(type, divisor));
        assertThat(new DivideByConstants().expr(division))
                .as(division::toString)
                .isEqualTo(new Constant(type, expected));
    }

    private static long inJava(BinaryOp op, long dividend, long divisor) {
        return switch (op) {
            case DIVIDE -> dividend / divisor;
            case REMAINDER -> dividend % divisor;
            case DIVIDE_UNSIGNED -> Long.divideUnsigned(dividend, divisor);
            default -> Long.remainderUnsigned(dividend, divisor);
        };
    }
}

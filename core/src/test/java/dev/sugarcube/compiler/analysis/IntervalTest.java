package dev.sugarcube.compiler.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.build.ConstantFolder;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** A check is removed on an interval's word, so every interval must hold every value that Java can give. */
class IntervalTest {
    private static final int TRIALS = 20_000;

    private final SplittableRandom random = new SplittableRandom(1);

    private long nearAnEdge(Type type) {
        long power = 1L << random.nextInt(type.bits());
        long centre = random.nextInt(3) == 0 ? 0 : random.nextBoolean() ? power : -power;
        return new Constant(type, centre + random.nextInt(-3, 4)).bits();
    }

    private Interval around(long value, Type type) {
        Interval interval = Interval.of(value);
        for (int i = random.nextInt(3); i > 0; i--) {
            interval = interval.join(Interval.of(nearAnEdge(type)));
        }
        return interval;
    }

    @Test
    void anOperationsIntervalHoldsItsResult() {
        for (Type type : List.of(Type.I32, Type.I64)) {
            for (BinaryOp op : BinaryOp.values()) {
                Type rightType = op.isShift() ? Type.I32 : type;
                for (int trial = 0; trial < TRIALS; trial++) {
                    Constant a = new Constant(type, nearAnEdge(type));
                    Constant b = new Constant(rightType, nearAnEdge(rightType));
                    Constant exact = ConstantFolder.fold(new Binary(op, a, b));
                    Interval left = around(a.bits(), type);
                    Interval right = around(b.bits(), rightType);
                    Interval result = left.apply(op, right, type);
                    if (exact != null && !result.contains(Interval.of(exact.bits()))) {
                        throw new AssertionError("%s of %s in %s and %s in %s is %s, outside %s"
                                .formatted(op, a, left, b, right, exact, result));
                    }
                }
            }
        }
    }

    @Test
    void narrowingKeepsEveryValueThatPassesTheTest() {
        for (Type type : List.of(Type.I32, Type.I64)) {
            for (Relation relation : Relation.values()) {
                for (int trial = 0; trial < TRIALS; trial++) {
                    long a = nearAnEdge(type);
                    long b = nearAnEdge(type);
                    Interval narrowed = around(a, type).where(relation, around(b, type));
                    if (relation.holds(a, b) && !narrowed.contains(Interval.of(a))) {
                        throw new AssertionError("%d is %s %d, but outside %s".formatted(a, relation, b, narrowed));
                    }
                }
            }
        }
    }

    @Test
    void commonIndicesKeepTightBounds() {
        Interval items = new Interval(0, 99);
        Interval any = Interval.all(Type.I32);

        assertThat(items.apply(BinaryOp.MULTIPLY, Interval.of(3), Type.I32)).isEqualTo(new Interval(0, 297));
        assertThat(items.apply(BinaryOp.REMAINDER, Interval.of(8), Type.I32)).isEqualTo(new Interval(0, 7));
        assertThat(any.apply(BinaryOp.AND, Interval.of(255), Type.I32)).isEqualTo(new Interval(0, 255));
        assertThat(any.apply(BinaryOp.SHIFT_RIGHT_UNSIGNED, Interval.of(24), Type.I32))
                .isEqualTo(new Interval(0, 255));
    }
}

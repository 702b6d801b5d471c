package dev.sugarcube.compiler.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import org.junit.jupiter.api.Test;

class BarrierHazardsTest {
    private static final Buffer FIRST = new Buffer(1, Element.INT);
    private static final Buffer SECOND = new Buffer(2, Element.INT);

    private final Builder ir = new Builder();

    private BarrierHazards hazards(boolean buffersOverlap, Runnable body) {
        return BarrierHazards.of(new Kernel(Site.GENERATED, Shape.LINE, buffersOverlap, ir.region(body)));
    }

    /** Appends a load, a store or an atomic, by the first letter: to the first buffer, or with a capital to the second. */
    private void append(String steps) {
        Value index = ir.position(Coordinate.INDEX_IN_GROUP);
        for (int at = 0; at < steps.length(); at++) {
            char step = steps.charAt(at);
            Buffer buffer = Character.isUpperCase(step) ? SECOND : FIRST;
            switch (Character.toLowerCase(step)) {
                case 'l' -> ir.load(buffer, index);
                case 's' -> ir.store(buffer, index, index);
                case 'a' -> ir.emit(new Atomic(AtomicOp.ADD, buffer, index, index));
                default -> ir.add(new Barrier(Scope.GROUP, step == '|', Site.GENERATED));
            }
        }
    }

    private BarrierHazards hazards(String steps) {
        return hazards(false, () -> append(steps));
    }

    @Test
    void aLoadAfterAWriteAndABarrierRereads() {
        assertThat(hazards("Ls|Ll").reread()).containsExactly(FIRST);
        assertThat(hazards("a|l").reread()).containsExactly(FIRST);
        assertThat(hazards("Ls|Ll").ordered()).containsExactly(FIRST);
    }

    @Test
    void aWriteAfterABarrierIsOnlyOrdered() {
        for (String steps : new String[] {"l|s", "s|s", "s|a", "l|a", "a|s"}) {
            assertThat(hazards(steps).ordered()).as(steps).containsExactly(FIRST);
            assertThat(hazards(steps).reread()).as(steps).isEmpty();
        }
    }

    @Test
    void otherOrdersNeedNothing() {
        // A colon is a barrier for shared arrays alone.
        for (String steps : new String[] {"l|l", "a|a", "l|S", "s|L", "|sl", "sl|", "s:l"}) {
            assertThat(hazards(steps).ordered()).as(steps).isEmpty();
        }
    }

    @Test
    void overlappingBuffersCountAsOne() {
        BarrierHazards hazards = hazards(true, () -> append("s|L"));

        assertThat(hazards.ordered()).containsExactlyInAnyOrder(FIRST, SECOND);
        assertThat(hazards.reread()).containsExactly(SECOND);
    }

    @Test
    void aLoopBringsItsEndBeforeItsStart() {
        BarrierHazards hazards = hazards(false, () -> ir.count(Constant.of(0), Scalar.WIDTH, _ -> append("|ls")));

        assertThat(hazards.reread()).containsExactly(FIRST);
    }

    @Test
    void aStoreOnTheWayOutOfALoopMeetsNoBarrier() {
        BarrierHazards hazards = hazards(
                false,
                () -> ir.block(done -> ir.count(Constant.of(0), Scalar.WIDTH, pass -> {
                    ir.when(ir.compare(Relation.EQUAL, pass, Scalar.HEIGHT), () -> {
                        append("s");
                        ir.leave(done);
                    });
                    append("|");
                })));

        assertThat(hazards.ordered()).isEmpty();
    }
}

package dev.sugarcube.compiler.lower;

import dev.sugarcube.Kernel1D;
import dev.sugarcube.compiler.PassRunner;
import dev.sugarcube.compiler.Specializer;
import dev.sugarcube.compiler.Targets;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.frontend.Programs;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.print.Printer;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.testing.Snapshots;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** A few kernels as the front end leaves them, and as a GPU's emitter gets them. */
class LoweringSnapshotTest {
    private final float[] x = new float[8];
    private final float[] y = new float[8];
    private final int[] numbers = new int[8];
    private float scale = 2;

    private record Point(float x, float y) {
        Point plus(Point other) {
            return new Point(x + other.x, y + other.y);
        }
    }

    @Test
    void saxpyLosesItsChecksAndIsWidened() throws IOException {
        scale++;
        assertCompiles("saxpy", i -> y[i] = scale * x[i] + y[i]);
    }

    @Test
    void aJumpOutOfTwoLoopsBecomesAFlag() throws IOException {
        assertCompiles("jumps", i -> {
            int steps = 0;
            search:
            for (int a = 0; a < 4; a++) {
                for (int b = 0; b < 4; b++) {
                    if (a * b == numbers[i]) {
                        break search;
                    }
                    steps++;
                }
            }
            numbers[i] = steps;
        });
    }

    @Test
    void aRecordCarriedRoundALoopIsTwoFloats() throws IOException {
        assertCompiles("record", i -> {
            Point sum = new Point(0, 1);
            for (float value : x) {
                sum = sum.plus(new Point(value, 2));
            }
            y[i] = sum.x() * sum.y();
        });
    }

    @Test
    void checksThatDependOnDataStayAndReport() throws IOException {
        assertCompiles("checks", i -> y[i] = x[100 / numbers[i]]);
    }

    private static void assertCompiles(String name, Kernel1D lambda) throws IOException {
        Programs.Bound<Specializer> bound = new Programs<>(_ -> null, Specializer::new).bind(lambda, Shape.LINE);
        long[] scalars = bound.arguments().scalars();
        scalars[Scalar.WIDTH.index()] = 8;
        scalars[Scalar.HEIGHT.index()] = 1;
        Variant variant = bound.program().select(scalars, true);
        PassRunner runner = new PassRunner(true, PassRunner.Listener.NONE);
        Kernel launch = runner.lower(Targets.SPIRV, variant.kernel(), variant.effects(), false)
                .kernel();
        Kernel lowered = runner.run(Targets.SPIRV.passes().code(), PassContext.of(launch, Arithmetic.EXACT));

        Snapshots.assertMatches(
                LoweringSnapshotTest.class,
                name + ".ir",
                "# one item\n" + Printer.print(variant.kernel().body()) + "\n# on a GPU\n"
                        + Printer.print(lowered.body()));
    }
}

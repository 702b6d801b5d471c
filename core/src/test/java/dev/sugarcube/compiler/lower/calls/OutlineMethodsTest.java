package dev.sugarcube.compiler.lower.calls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What copies of a method may not share. */
class OutlineMethodsTest {
    private static final Buffer OUT = new Buffer(1, Element.FLOAT);

    /** Outlines a loop with one call for each array, from the class at the same place. A call reads its array, and then stores. */
    private static Kernel outline(List<LocalArray> arrays, List<String> callers) {
        Builder ir = new Builder();
        List<Stmt> body = ir.region(() -> ir.count(Constant.of(0), Scalar.WIDTH, index -> {
            for (int call = 0; call < arrays.size(); call++) {
                Site caller = new Site(new StackTraceElement(callers.get(call), "run", null, call), null);
                ir.at(new Site(new StackTraceElement("java.lang.Math", "method", null, 1), caller));
                Value x = ir.load(arrays.get(call), index);
                for (int step = 0; step < 20; step++) {
                    x = ir.binary(BinaryOp.MULTIPLY, x, x);
                }
                ir.store(arrays.get(call), index, x);
                ir.store(OUT, index, x);
                ir.at(Site.GENERATED);
            }
        }));
        return OutlineMethods.apply(new Kernel(Site.GENERATED, Shape.LINE, false, body), 0);
    }

    private static Kernel outline(LocalArray first, LocalArray second) {
        return outline(List.of(first, second), List.of("demo.User", "demo.User"));
    }

    private static LocalArray cleared() {
        return LocalArray.cleared(Type.F32, 8);
    }

    @Test
    void anArrayThatEachCallMakesBecomesTheFunctionsOwn() {
        Kernel kernel = outline(cleared(), cleared());
        assertThat(kernel.subroutines()).hasSize(1);
        assertThat(kernel.localArrays()).hasSize(1);
        assertThat(kernel.commonArrays()).isEmpty();
    }

    @Test
    void arraysThatLastToTheNextIterationStayApart() {
        assertThat(outline(new LocalArray(Type.F32, 8), new LocalArray(Type.F32, 8))
                        .localArrays())
                .hasSize(2);
    }

    @Test
    void anArrayThatOnlyTheFunctionTouchesOutlastsItsCalls() {
        LocalArray array = new LocalArray(Type.F32, 8);
        Kernel kernel = outline(array, array);
        assertThat(kernel.subroutines()).hasSize(1);
        assertThat(kernel.commonArrays()).containsExactly(array);
    }

    @Test
    void codeThatMayFlushSubnormalsIsNotMergedWithCodeThatMayNot() {
        assertThat(outline(List.of(cleared(), cleared()), List.of("demo.User", "dev.sugarcube.routines.math.Series"))
                        .subroutines())
                .isEmpty();
    }
}

package dev.sugarcube.compiler.lower.arithmetic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.compiler.PassRunner;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.emit.wgsl.WgslTarget;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.print.Printer;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import java.util.EnumSet;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InlineMathTest {
    private static final Buffer FLOATS = new Buffer(1, Element.FLOAT);

    /** A driver refuses a module that so much as declares a type which the device lacks. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void routinesForFloatsMentionNoDouble(boolean fusesFloats) {
        Arithmetic arithmetic =
                new Arithmetic(fusesFloats, fusesFloats, false, false, false, false, false, false, false, false);
        for (MathFunction function : MathFunction.values()) {
            if (function.takes(Type.F32) && function.resultFor(Type.F32) == Type.F32) {
                assertThat(lowered(
                                arithmetic,
                                (ir, operands) -> ir.emit(new Call(function, operands.subList(0, function.arity())))))
                        .as(function.name())
                        .doesNotContain("f64");
            }
        }
        for (BinaryOp op : List.of(BinaryOp.DIVIDE, BinaryOp.REMAINDER)) {
            assertThat(lowered(arithmetic, (ir, operands) -> ir.binary(op, operands.get(0), operands.get(1))))
                    .as(op.name())
                    .doesNotContain("f64");
        }
    }

    private static String lowered(Arithmetic arithmetic, BiFunction<Builder, List<Value>, Value> operation) {
        Builder ir = new Builder();
        Kernel kernel = new Kernel(Site.GENERATED, Shape.LINE, false, ir.region(() -> {
            List<Value> operands = IntStream.range(0, 3)
                    .mapToObj(i -> ir.load(FLOATS, Constant.of(i)))
                    .toList();
            ir.store(FLOATS, Constant.of(0), operation.apply(ir, operands));
        }));
        Target target = new WgslTarget(EnumSet.of(Feature.LONG), true, true, Quirks.NONE);
        return Printer.print(PassRunner.PLAIN
                .run(target.passes().code(), PassContext.of(kernel, arithmetic))
                .body());
    }
}

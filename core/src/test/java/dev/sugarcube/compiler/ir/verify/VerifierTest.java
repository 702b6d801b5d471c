package dev.sugarcube.compiler.ir.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.List;
import org.junit.jupiter.api.Test;

class VerifierTest {
    private static final Buffer INTS = new Buffer(1, Element.INT);
    private static final Constant ZERO = Constant.of(0);

    private final Label label = new Label();
    private final Temp temp = new Temp(Type.I32);
    private final Stmt define = new Let(temp, new Load(INTS, ZERO), Site.GENERATED);
    private final Stmt use = new Store(INTS, ZERO, temp, Site.GENERATED);

    private static Kernel kernel(Stmt... body) {
        return new Kernel(Site.GENERATED, Shape.LINE, false, List.of(body));
    }

    private static void assertMalformed(String problem, Stmt... body) {
        assertThatThrownBy(() -> Verifier.verify(kernel(body)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining(problem);
    }

    @Test
    void aTempIsInScopeAfterItsDefinitionInItsOwnRegion() {
        Kernel nested = kernel(define, new If(Constant.TRUE, List.of(use), List.of()));

        assertThat(Verifier.verify(nested).kernel()).isSameAs(nested);
        assertMalformed("out of scope", use, define);
        assertMalformed("out of scope", new If(Constant.TRUE, List.of(define), List.of()), use);
        assertMalformed("defined twice", define, define);
    }

    @Test
    void typesMustMatch() {
        assertMalformed("types do not match", new Store(INTS, ZERO, Constant.of(1f), Site.GENERATED));
        assertMalformed("types do not match", new Store(INTS, Constant.of(0f), ZERO, Site.GENERATED));
        assertMalformed("types do not match", new If(ZERO, List.of(), List.of()));
        assertMalformed(
                "types do not match", new Let(temp, new Binary(BinaryOp.ADD, ZERO, Constant.of(1L)), Site.GENERATED));
    }

    @Test
    void aJumpNeedsAnEnclosingTargetAndItsValues() {
        Stmt leave = new Break(label, List.of());

        assertMalformed("types do not match", leave);
        assertMalformed("types do not match", new Block(label, List.of(temp), List.of(leave)));
        assertMalformed("code follows a jump", new Block(label, List.of(), List.of(leave, leave)));
        assertMalformed("reaches its end", new Block(label, List.of(), List.of(define)));
        assertMalformed("repeats without values", new Loop(label, List.of(temp), List.of(ZERO), List.of(use)));
    }
}

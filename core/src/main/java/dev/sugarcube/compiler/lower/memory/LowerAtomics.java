package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Turns the atomic arithmetic that a target lacks into loops that compare and exchange. */
public final class LowerAtomics extends Rewriter {
    private static final Set<AtomicOp> ARITHMETIC = EnumSet.of(AtomicOp.ADD, AtomicOp.MIN, AtomicOp.MAX);

    private final Predicate<Atomic> lacks;

    private LowerAtomics(Predicate<Atomic> lacks) {
        this.lacks = lacks;
    }

    /** Takes a test of whether the target has a sum, a minimum or a maximum. Every target has the other atomics. */
    public static Kernel apply(Kernel kernel, Predicate<Atomic> isInstruction) {
        Predicate<Atomic> lacks = atomic -> ARITHMETIC.contains(atomic.op()) && !isInstruction.test(atomic);
        boolean hasAny = kernel.computes(expr -> expr instanceof Atomic atomic && lacks.test(atomic));
        return hasAny ? new LowerAtomics(lacks).rewrite(kernel) : kernel;
    }

    @Override
    protected Value expr(Expr expr) {
        return expr instanceof Atomic atomic && lacks.test(atomic) ? retry(atomic) : ir.emit(expr);
    }

    private Value retry(Atomic atomic) {
        Label done = new Label();
        Label again = new Label();
        Temp seen = new Temp(atomic.type());
        Runnable finish = () -> ir.add(new Break(done, List.of(seen)));
        Value first = ir.emit(new Atomic(AtomicOp.GET, atomic.memory(), atomic.index(), List.of()));
        List<Stmt> attempt = ir.region(() -> {
            Value wanted = ir.updated(atomic, seen);
            // Most candidates for a minimum or a maximum change nothing, and so need not contend.
            ir.when(ir.sameBits(wanted, seen), finish);
            Value found = ir.emit(
                    new Atomic(AtomicOp.COMPARE_AND_EXCHANGE, atomic.memory(), atomic.index(), List.of(seen, wanted)));
            ir.when(ir.sameBits(found, seen), finish);
            ir.add(new Continue(again, List.of(found)));
        });
        Stmt loop = new Loop(again, List.of(seen), List.of(first), attempt);
        return ir.block(done, List.of(new Temp(atomic.type())), List.of(loop)).getFirst();
    }
}

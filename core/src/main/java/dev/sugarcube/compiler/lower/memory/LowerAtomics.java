package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Turns the atomic arithmetic that a target lacks into loops that compare and exchange. */
public final class LowerAtomics extends Rewriter {
    /** From here on a subnormal makes no difference to a sum, and no sum is subnormal. */
    private static final Constant LEAST_SAFE_FLOAT = Constant.of(0x1p-100f);

    private static final Constant LEAST_SAFE_DOUBLE = Constant.of(0x1p-967);

    private final Predicate<Atomic> isInstruction;
    private final boolean isGpu;
    private final boolean keepsSubnormalDoubles;

    private LowerAtomics(Predicate<Atomic> isInstruction, boolean isGpu, boolean keepsSubnormalDoubles) {
        this.isInstruction = isInstruction;
        this.isGpu = isGpu;
        this.keepsSubnormalDoubles = keepsSubnormalDoubles;
    }

    /**
     * Lowers what needs it.
     *
     * @param isInstruction whether the target has a sum, a minimum or a maximum. Every target has the other atomics.
     * @param isGpu whether the target has no atomics narrower than a word, and its sum of floats may flush subnormals
     */
    public static Kernel apply(
            Kernel kernel, Predicate<Atomic> isInstruction, boolean isGpu, boolean keepsSubnormalDoubles) {
        LowerAtomics pass = new LowerAtomics(isInstruction, isGpu, keepsSubnormalDoubles);
        boolean hasAny =
                kernel.computes(expr -> expr instanceof Atomic atomic && (pass.lacks(atomic) || pass.flushes(atomic)));
        return hasAny ? pass.rewrite(kernel) : kernel;
    }

    private boolean lacks(Atomic atomic) {
        return isPartOfWord(atomic)
                || switch (atomic.op()) {
                    case ADD, MIN, MAX ->
                        atomic.values().getFirst().type() != atomic.type() || !isInstruction.test(atomic);
                    case KEEP_LESS, KEEP_GREATER -> true;
                    case GET, EXCHANGE, AND, OR, XOR, COMPARE_AND_EXCHANGE -> false;
                };
    }

    private boolean isPartOfWord(Atomic atomic) {
        return isGpu && atomic.memory().element().bytes() < Integer.BYTES;
    }

    private boolean flushes(Atomic atomic) {
        return isGpu
                && atomic.op() == AtomicOp.ADD
                && (atomic.type() == Type.F32 || (atomic.type() == Type.F64 && !keepsSubnormalDoubles))
                && atomic.memory() instanceof Buffer;
    }

    @Override
    protected Value expr(Expr expr) {
        if (!(expr instanceof Atomic atomic && (lacks(atomic) || flushes(atomic)))) {
            return ir.emit(expr);
        }
        return isPartOfWord(atomic) ? inWord(atomic) : lacks(atomic) ? retry(atomic) : keepingSubnormals(atomic);
    }

    private Value retry(Atomic atomic) {
        return retry(ir, atomic.memory(), atomic.index(), old -> ir.updated(atomic, old));
    }

    private Value keepingSubnormals(Atomic sum) {
        boolean ofFloats = sum.type() == Type.F32;
        Value size = ir.binary(
                BinaryOp.AND, ir.bitsOf(sum.values().getFirst()), ofFloats ? Integer.MAX_VALUE : Long.MAX_VALUE);
        Value isTiny = ir.compare(Relation.LESS, size, ir.bitsOf(ofFloats ? LEAST_SAFE_FLOAT : LEAST_SAFE_DOUBLE));
        Label done = new Label();
        List<Stmt> body = ir.region(() -> {
            ir.when(isTiny, () -> ir.add(new Break(done, List.of(retry(sum)))));
            ir.add(new Break(done, List.of(ir.emit(sum))));
        });
        return ir.block(done, List.of(new Temp(sum.type())), body).getFirst();
    }

    /** The atomics that this leaves act on the whole word that the element lies in. */
    private Value inWord(Atomic atomic) {
        Element element = atomic.memory().element();
        int bits = Byte.SIZE * element.bytes();
        Value position = ir.binary(
                BinaryOp.ADD, ir.emit(new Start((Buffer) atomic.memory())), ir.convert(Type.I32, atomic.index()));
        Value shift = ir.binary(BinaryOp.AND, ir.binary(BinaryOp.MULTIPLY, position, bits), Integer.SIZE - 1);
        UnaryOperator<Value> extract = word -> ir.narrow(element, ir.binary(BinaryOp.SHIFT_RIGHT, word, shift));
        if (atomic.op() == AtomicOp.GET) {
            return extract.apply(ir.emit(atomic));
        }
        return extract.apply(retry(ir, atomic.memory(), atomic.index(), word -> {
            Value old = extract.apply(word);
            Value flips =
                    ir.binary(BinaryOp.AND, ir.binary(BinaryOp.XOR, old, ir.updated(atomic, old)), (1L << bits) - 1);
            return ir.binary(BinaryOp.XOR, word, ir.binary(BinaryOp.SHIFT_LEFT, flips, shift));
        }));
    }

    /** Appends a loop that changes an element indivisibly, and returns its earlier value. */
    public static Value retry(Builder ir, Memory memory, Value index, UnaryOperator<Value> change) {
        Label done = new Label();
        Label again = new Label();
        Temp seen = new Temp(memory.element().type());
        Runnable finish = () -> ir.add(new Break(done, List.of(seen)));
        Value first = ir.emit(new Atomic(AtomicOp.GET, memory, index, List.of()));
        List<Stmt> attempt = ir.region(() -> {
            Value wanted = change.apply(seen);
            // Most candidates for a minimum or a maximum change nothing, and so need not contend.
            ir.when(ir.sameBits(wanted, seen), finish);
            Value found = ir.emit(new Atomic(AtomicOp.COMPARE_AND_EXCHANGE, memory, index, List.of(seen, wanted)));
            ir.when(ir.sameBits(found, seen), finish);
            ir.add(new Continue(again, List.of(found)));
        });
        Stmt loop = new Loop(again, List.of(seen), List.of(first), attempt);
        return ir.block(done, List.of(new Temp(seen.type())), List.of(loop)).getFirst();
    }
}

package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;

/**
 * For targets whose memory has nothing narrower than an int: turns each buffer of 8- or 16-bit elements into one of
 * little-endian words. Indices must count from the start of a word, as they do after {@link AddStarts}.
 */
public final class PackNarrowElements extends Rewriter {
    private PackNarrowElements() {}

    public static Kernel apply(Kernel kernel) {
        boolean hasAny = kernel.buffers().stream().anyMatch(PackNarrowElements::isNarrow);
        return hasAny ? new PackNarrowElements().rewrite(kernel) : kernel;
    }

    @Override
    protected Value expr(Expr expr) {
        if (expr instanceof Load(Buffer buffer, var index) && isNarrow(buffer)) {
            return extract(buffer, ir.load(buffer.asWords(), wordOf(buffer, index)), shiftOf(buffer, index));
        }
        if (expr instanceof Atomic(var op, Buffer buffer, var index, var values) && isNarrow(buffer)) {
            return ir.emit(new Atomic(op, buffer.asWords(), wordOf(buffer, index), values));
        }
        return ir.emit(expr);
    }

    @Override
    protected void stmt(Stmt stmt) {
        switch (stmt) {
            case Store(Buffer buffer, var index, var value, var _)
            when isNarrow(buffer) -> store(buffer, value(index), value(value));
            case LoadWide(var results, Buffer buffer, var index)
            when isNarrow(buffer) -> bind(results, loadWide(buffer, value(index), results.size()));
            case StoreWide(Buffer buffer, var index, var stored)
            when isNarrow(buffer) -> storeWide(buffer, value(index), values(stored));
            default -> super.stmt(stmt);
        }
    }

    /**
     * Other items may be storing to the same word, so the element's bits are cleared and set atomically. If one stores
     * to the same element, the two values can mix, and whoever sees that tries again.
     */
    private void store(Buffer buffer, Value index, Value value) {
        Value word = wordOf(buffer, index);
        Value shift = shiftOf(buffer, index);
        Value mask = place(buffer, Constant.of(-1), shift);
        Value bits = place(buffer, value, shift);
        Value strays = ir.binary(BinaryOp.XOR, mask, bits);
        Supplier<Value> mixes = () -> {
            ir.emit(new Atomic(AtomicOp.AND, buffer.asWords(), word, ir.binary(BinaryOp.XOR, strays, -1)));
            Value before = ir.emit(new Atomic(AtomicOp.OR, buffer.asWords(), word, bits));
            return ir.compare(Relation.NOT_EQUAL, ir.binary(BinaryOp.AND, before, strays), Constant.of(0));
        };
        ir.when(mixes.get(), () -> repeatWhile(mixes));
    }

    private void repeatWhile(Supplier<Value> test) {
        Label again = new Label();
        ir.block(done -> ir.add(new Loop(again, List.of(), List.of(), ir.region(() -> {
            ir.when(ir.not(test.get()), () -> ir.leave(done));
            ir.add(new Continue(again, List.of()));
        }))));
    }

    private List<Value> loadWide(Buffer buffer, Value index, int lanes) {
        List<Value> elements = new ArrayList<>();
        for (int i = 0; elements.size() < lanes; i++) {
            Value word = ir.load(buffer.asWords(), ir.plus(wordOf(buffer, index), i));
            for (int shift = 0; shift < Integer.SIZE; shift += bits(buffer)) {
                elements.add(extract(buffer, word, Constant.of(shift)));
            }
        }
        return elements;
    }

    /** A wide store covers whole words, which no other item has a part in. */
    private void storeWide(Buffer buffer, Value index, List<Value> values) {
        Iterator<Value> elements = values.iterator();
        for (int i = 0; elements.hasNext(); i++) {
            Value word = Constant.of(0);
            for (int shift = 0; shift < Integer.SIZE; shift += bits(buffer)) {
                word = ir.binary(BinaryOp.OR, word, place(buffer, elements.next(), Constant.of(shift)));
            }
            ir.store(buffer.asWords(), ir.plus(wordOf(buffer, index), i), word);
        }
    }

    private Value extract(Buffer buffer, Value word, Value shift) {
        return ir.narrow(buffer.element(), ir.binary(BinaryOp.SHIFT_RIGHT, word, shift));
    }

    private Value place(Buffer buffer, Value element, Value shift) {
        return ir.binary(BinaryOp.SHIFT_LEFT, ir.binary(BinaryOp.AND, element, (1L << bits(buffer)) - 1), shift);
    }

    private Value wordOf(Buffer buffer, Value index) {
        return ir.binary(BinaryOp.SHIFT_RIGHT_UNSIGNED, index, Integer.numberOfTrailingZeros(perWord(buffer)));
    }

    private Value shiftOf(Buffer buffer, Value index) {
        return ir.binary(BinaryOp.MULTIPLY, ir.binary(BinaryOp.AND, index, perWord(buffer) - 1), bits(buffer));
    }

    private static boolean isNarrow(Buffer buffer) {
        return bits(buffer) < Integer.SIZE;
    }

    private static int bits(Buffer buffer) {
        return Byte.SIZE * buffer.element().bytes();
    }

    private static int perWord(Buffer buffer) {
        return Integer.SIZE / bits(buffer);
    }
}

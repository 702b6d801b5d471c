package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.analysis.BarrierHazards;
import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * For targets whose barriers leave stale copies of buffers in a cache: where a load may find what was written before a
 * barrier, the buffer's loads become atomics, which go past that cache. Atomics have 32 bits, so a buffer of wider
 * elements becomes one of little-endian words, as those of narrower ones must be already.
 */
public final class RereadAtomically extends Rewriter {
    private final Set<Buffer> reread;

    private RereadAtomically(Set<Buffer> reread) {
        this.reread = reread;
    }

    public static Kernel apply(Kernel kernel) {
        Set<Buffer> reread = BarrierHazards.of(kernel).reread();
        return reread.isEmpty() ? kernel : new RereadAtomically(reread).rewrite(kernel);
    }

    @Override
    protected Value expr(Expr expr) {
        return expr instanceof Load(Buffer buffer, var index) && reread.contains(buffer)
                ? load(buffer, index)
                : ir.emit(expr);
    }

    @Override
    protected void stmt(Stmt stmt) {
        switch (stmt) {
            case Store(Buffer buffer, var index, var value, var _)
            when reread.contains(buffer) -> store(buffer, value(index), value(value));
            case LoadWide(var results, var buffer, var index)
            when reread.contains(buffer) ->
                bind(
                        results,
                        IntStream.range(0, results.size())
                                .mapToObj(lane -> load(buffer, ir.plus(value(index), lane)))
                                .toList());
            case StoreWide(var buffer, var index, var stored)
            when reread.contains(buffer) -> {
                for (int lane = 0; lane < stored.size(); lane++) {
                    store(buffer, ir.plus(value(index), lane), value(stored.get(lane)));
                }
            }
            default -> super.stmt(stmt);
        }
    }

    private Value load(Buffer buffer, Value index) {
        if (buffer.element().bytes() == Integer.BYTES) {
            return ir.emit(new Atomic(AtomicOp.GET, buffer, index, List.of()));
        }
        Value low =
                ir.binary(BinaryOp.AND, ir.convert(Type.I64, load(buffer.asWords(), wordOf(index, 0))), 0xFFFF_FFFFL);
        Value high = ir.convert(Type.I64, load(buffer.asWords(), wordOf(index, 1)));
        Value bits = ir.binary(BinaryOp.OR, low, ir.binary(BinaryOp.SHIFT_LEFT, high, Integer.SIZE));
        return buffer.element() == Element.LONG ? bits : ir.bitcast(Type.F64, bits);
    }

    private void store(Buffer buffer, Value index, Value value) {
        if (buffer.element().bytes() == Integer.BYTES) {
            ir.store(buffer, index, value);
            return;
        }
        Value bits = ir.bitsOf(value);
        ir.store(buffer.asWords(), wordOf(index, 0), ir.convert(Type.I32, bits));
        ir.store(
                buffer.asWords(),
                wordOf(index, 1),
                ir.convert(Type.I32, ir.binary(BinaryOp.SHIFT_RIGHT, bits, Integer.SIZE)));
    }

    private Value wordOf(Value index, int half) {
        return ir.plus(ir.binary(BinaryOp.SHIFT_LEFT, index, 1), half);
    }
}

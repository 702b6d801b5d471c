package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.stream.IntStream;

/** Splits the loads and stores of some buffers into those of single words. A wider element is two, its low half first. */
abstract class AccessByWords extends Rewriter {
    abstract boolean changes(Buffer buffer);

    /** Takes a buffer of ints or floats. */
    abstract Value loadWord(Buffer buffer, Value index);

    abstract void storeWord(Buffer buffer, Value index, Value value);

    @Override
    protected Value expr(Expr expr) {
        return expr instanceof Load(Buffer buffer, var index) && changes(buffer) ? load(buffer, index) : ir.emit(expr);
    }

    @Override
    protected void stmt(Stmt stmt) {
        switch (stmt) {
            case Store(Buffer buffer, var index, var value, var _)
            when changes(buffer) -> store(buffer, value(index), value(value));
            case LoadWide(var results, Buffer buffer, var index)
            when changes(buffer) ->
                bind(
                        results,
                        IntStream.range(0, results.size())
                                .mapToObj(lane -> load(buffer, ir.plus(value(index), lane)))
                                .toList());
            case StoreWide(Buffer buffer, var index, var stored)
            when changes(buffer) -> {
                for (int lane = 0; lane < stored.size(); lane++) {
                    store(buffer, ir.plus(value(index), lane), value(stored.get(lane)));
                }
            }
            default -> super.stmt(stmt);
        }
    }

    private Value load(Buffer buffer, Value index) {
        if (buffer.element().bytes() == Integer.BYTES) {
            return loadWord(buffer, index);
        }
        Value low =
                ir.binary(BinaryOp.AND, ir.convert(Type.I64, load(buffer.asWords(), wordOf(index, 0))), 0xFFFF_FFFFL);
        Value high = ir.convert(Type.I64, load(buffer.asWords(), wordOf(index, 1)));
        Value bits = ir.binary(BinaryOp.OR, low, ir.binary(BinaryOp.SHIFT_LEFT, high, Integer.SIZE));
        return buffer.element() == Element.LONG ? bits : ir.bitcast(Type.F64, bits);
    }

    private void store(Buffer buffer, Value index, Value value) {
        if (buffer.element().bytes() == Integer.BYTES) {
            storeWord(buffer, index, value);
            return;
        }
        Value bits = ir.bitsOf(value);
        storeWord(buffer.asWords(), wordOf(index, 0), ir.convert(Type.I32, bits));
        storeWord(
                buffer.asWords(),
                wordOf(index, 1),
                ir.convert(Type.I32, ir.binary(BinaryOp.SHIFT_RIGHT, bits, Integer.SIZE)));
    }

    private Value wordOf(Value index, int half) {
        return ir.plus(ir.binary(BinaryOp.SHIFT_LEFT, index, 1), half);
    }
}

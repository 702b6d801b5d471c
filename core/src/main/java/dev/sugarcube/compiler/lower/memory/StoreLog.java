package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes each store to a buffer set its element's bit in a buffer of ints, lowest bit first. */
public final class StoreLog extends Rewriter {
    private static final int WORD_BITS = 5;

    /** A store to neighbouring elements. */
    record Entry(Buffer buffer, Value index, int count) {
        static @Nullable Entry of(Stmt stmt) {
            if (stmt instanceof Store(Buffer buffer, var index, var _, var _)) {
                return new Entry(buffer, index, 1);
            }
            if (stmt instanceof TileStep step
                    && step.op() == TileOp.STORE_WORDS
                    && step.memories().getFirst() instanceof Buffer buffer) {
                int count = step.known(1) * Integer.BYTES / buffer.element().bytes();
                return new Entry(buffer, step.operands().getFirst(), count);
            }
            return null;
        }

        Entry at(Value other) {
            return new Entry(buffer, other, count);
        }

        /** Without atomics, for items that run one after another. */
        void logAlone(Builder ir, Buffer log) {
            for (int i = 0; i < count; i++) {
                ir.updateAlone(setBit(ir, log, i));
            }
        }

        private Atomic setBit(Builder ir, Buffer log, int lane) {
            Value element = ir.plus(index, lane);
            Value word = ir.convert(Type.I32, ir.binary(BinaryOp.SHIFT_RIGHT_UNSIGNED, element, WORD_BITS));
            Value bit = ir.binary(BinaryOp.SHIFT_LEFT, Constant.of(1), ir.convert(Type.I32, element));
            return new Atomic(AtomicOp.OR, log, word, bit);
        }
    }

    private final Map<Buffer, Buffer> logs;

    private StoreLog(Map<Buffer, Buffer> logs) {
        this.logs = logs;
    }

    /** Takes the log of each buffer that is to have one. */
    public static Kernel apply(Kernel kernel, Map<Buffer, Buffer> logs) {
        return new StoreLog(logs).rewrite(kernel);
    }

    @Override
    protected void stmt(Stmt stmt) {
        super.stmt(stmt);
        Entry store = Entry.of(stmt);
        Buffer log = store == null ? null : logs.get(store.buffer());
        for (int i = 0; store != null && log != null && i < store.count(); i++) {
            ir.emit(store.at(value(store.index())).setBit(ir, log, i));
        }
    }
}

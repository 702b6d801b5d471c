package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.analysis.BarrierHazards;
import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Value;
import java.util.List;
import java.util.Set;

/**
 * For targets whose barriers leave stale copies of buffers in a cache: where a load may find what was written before a
 * barrier, the buffer's loads become atomics, which go past that cache. Atomics have 32 bits, so a buffer of wider
 * elements becomes one of little-endian words, as those of narrower ones must be already.
 */
public final class RereadAtomically extends AccessByWords {
    private final Set<Buffer> reread;

    private RereadAtomically(Set<Buffer> reread) {
        this.reread = reread;
    }

    public static Kernel apply(Kernel kernel) {
        Set<Buffer> reread = BarrierHazards.of(kernel).reread();
        return reread.isEmpty() ? kernel : new RereadAtomically(reread).rewrite(kernel);
    }

    @Override
    boolean changes(Buffer buffer) {
        return reread.contains(buffer);
    }

    @Override
    Value loadWord(Buffer buffer, Value index) {
        return ir.emit(new Atomic(AtomicOp.GET, buffer, index, List.of()));
    }

    @Override
    void storeWord(Buffer buffer, Value index, Value value) {
        ir.store(buffer, index, value);
    }
}

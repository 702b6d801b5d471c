package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * For a kernel with more buffers than its device binds: makes those that lie in one storage one buffer of words. Indices must
 * count from the start of the storage already, no element may be narrower than a word, and no atomic wider.
 */
public final class ShareBindings extends AccessByWords {
    private final Map<Integer, Integer> bindings;

    private ShareBindings(Map<Integer, Integer> bindings) {
        this.bindings = bindings;
    }

    /** Takes, by index, the buffer whose binding each of those has. */
    public static Kernel apply(Kernel kernel, Map<Integer, Integer> bindings) {
        return bindings.isEmpty() ? kernel : new ShareBindings(bindings).rewrite(kernel);
    }

    @Override
    boolean changes(Buffer buffer) {
        return bindings.containsKey(buffer.index());
    }

    @Override
    Value loadWord(Buffer buffer, Value index) {
        return asElement(buffer, ir.emit(new Load(shared(buffer), index)));
    }

    @Override
    void storeWord(Buffer buffer, Value index, Value value) {
        ir.store(shared(buffer), index, ir.bitsOf(value));
    }

    @Override
    protected Value expr(Expr expr) {
        if (expr instanceof Atomic(var op, Buffer buffer, var index, var values) && changes(buffer)) {
            List<Value> bits = values.stream().map(ir::bitsOf).toList();
            return asElement(buffer, ir.emit(new Atomic(op, shared(buffer), index, bits)));
        }
        return super.expr(expr);
    }

    private Buffer shared(Buffer buffer) {
        return new Buffer(Objects.requireNonNull(bindings.get(buffer.index())), Element.INT);
    }

    private Value asElement(Buffer buffer, Value word) {
        return buffer.element() == Element.FLOAT ? ir.bitcast(Type.F32, word) : word;
    }
}

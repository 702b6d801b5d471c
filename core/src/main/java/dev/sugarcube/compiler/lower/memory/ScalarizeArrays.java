package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Gives each element a variable, in a private array whose indices are all constants. */
public final class ScalarizeArrays extends Rewriter {
    private record Slot(Memory array, Value index) {}

    private final Set<Memory> scattered;
    private final Map<Slot, Variable> variables = new HashMap<>();

    private ScalarizeArrays(Set<Memory> scattered) {
        this.scattered = scattered;
    }

    public static Kernel apply(Kernel kernel) {
        Set<Memory> arrays = new HashSet<>();
        kernel.localArrays().stream().filter(LocalArray::isPrivate).forEach(arrays::add);
        arrays.removeAll(kernel.atomicMemories());
        kernel.accesses().stream()
                .filter(access -> !(access.index() instanceof Constant))
                .forEach(access -> arrays.remove(access.memory()));
        return arrays.isEmpty() ? kernel : new ScalarizeArrays(arrays).rewrite(kernel);
    }

    @Override
    protected Value expr(Expr expr) {
        return expr instanceof Load(var memory, var index) && scattered.contains(memory)
                ? ir.get(variable(memory, index))
                : ir.emit(expr);
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (stmt instanceof Store store && scattered.contains(store.memory())) {
            ir.assign(variable(store.memory(), store.index()), value(store.value()));
        } else {
            super.stmt(stmt);
        }
    }

    private Variable variable(Memory array, Value index) {
        return variables.computeIfAbsent(
                new Slot(array, index), _ -> new Variable(array.element().type()));
    }
}

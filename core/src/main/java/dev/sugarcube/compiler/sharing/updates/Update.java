package dev.sugarcube.compiler.sharing.updates;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Routine;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A store of what a sum, a bitwise operation, a minimum or a maximum makes of the element's old value. Compared by identity. */
public final class Update {
    /**
     * Where the update can happen in one step.
     *
     * @param after the step follows the statement that defines this temp; if null, it takes the store's place
     * @param derived the statements that compute from the old value, if the item uses it
     * @param fixed the values that become constants, such as a test that only decides whether the element changes
     */
    public record Placement(@Nullable Temp after, List<Stmt> derived, Map<Value, Constant> fixed) {
        static final Placement AT_STORE = new Placement(null, List.of(), Map.of());
    }

    private final Store store;
    private final AtomicOp op;
    private final List<Let> loads;
    private final Routine formula;
    private final List<Value> operands;
    private final Placement placement;

    Update(Store store, AtomicOp op, List<Let> loads, Routine formula, List<Value> operands, Placement placement) {
        this.store = store;
        this.op = op;
        this.loads = loads;
        this.formula = formula;
        this.operands = operands;
        this.placement = placement;
    }

    public Store store() {
        return store;
    }

    public Memory memory() {
        return store.memory();
    }

    /** The element's index, as a value that is in scope at the {@link #placement}. */
    public Value index() {
        return placement.after() == null
                ? store.index()
                : ((Load) loads.getFirst().expr()).index();
    }

    /** One of ADD, AND, OR, XOR, MIN and MAX. Subtracting is adding. */
    public AtomicOp op() {
        return op;
    }

    /** The loads that are part of the update. A minimum or a maximum has none where its load must stay a plain read. */
    public List<Let> loads() {
        return loads;
    }

    /** Whether the item does anything else with the element's old or new value. */
    public boolean usesOld() {
        return !placement.derived().isEmpty();
    }

    /** Gives the element's new value. It takes the old one, and then the {@link #operands}. */
    public Routine formula() {
        return formula;
    }

    public List<Value> operands() {
        return operands;
    }

    public Placement placement() {
        return placement;
    }

    /** Whether it is the store of {@code if (v > a[k] && more) a[k] = v}, whose test has stayed apart from it. */
    public boolean storesOfferAfterPlainTest() {
        return loads.isEmpty() && (store.value() instanceof Constant || operands.contains(store.value()));
    }
}

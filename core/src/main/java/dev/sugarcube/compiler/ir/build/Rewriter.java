package dev.sugarcube.compiler.ir.build;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.TempMap;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Copies statements into a {@link Builder}, with fresh temps and labels, simplifying on the way. A pass overrides
 * {@link #expr} or {@link #stmt} for what it changes.
 */
public class Rewriter {
    protected final Builder ir;
    private final TempMap<Value> values = new TempMap<>();
    private final Map<Label, Label> labels = new HashMap<>();
    private final UnaryOperator<Value> replacement = this::value;
    private final Map<Subroutine, Subroutine> subroutines = new HashMap<>();
    private boolean keepsSite;

    public Rewriter() {
        this(new Builder());
    }

    /** A rewriter that appends to a region that is being built already. */
    public Rewriter(Builder ir) {
        this.ir = ir;
    }

    /** Rewrites the kernel's subroutines too. Those that the pass itself brings in stay as they are. */
    public final Kernel rewrite(Kernel kernel) {
        kernel.subroutines().forEach(subroutine -> subroutines.put(subroutine, subroutine(subroutine)));
        return kernel.withBody(region(kernel.body()));
    }

    /** Replaces a subroutine, while no region is being built. */
    protected Subroutine subroutine(Subroutine input) {
        List<Temp> parameters = fresh(input.parameters());
        List<Stmt> body = region(input.body());
        return new Subroutine(input.name(), parameters, body, values(resultsOf(input, body)));
    }

    /** What a subroutine returns once it has the new body. If that never ends, it may not define the old results. */
    protected static List<? extends Value> resultsOf(Subroutine input, List<Stmt> body) {
        return Regions.completes(body)
                ? input.results()
                : input.results().stream()
                        .map(result -> Constant.zero(result.type()))
                        .toList();
    }

    /** The replacement of an input's subroutine. */
    protected Subroutine callee(Subroutine input) {
        return subroutines.getOrDefault(input, input);
    }

    /** Appends the statements' replacements to the current region. */
    public void append(List<Stmt> stmts) {
        for (int i = 0; i < stmts.size() && ir.isReachable(); i++) {
            stmt(stmts.get(i));
        }
    }

    /** Appends the routine's body, at the current site, and returns its result. */
    public final Value inline(Routine routine, List<Value> arguments) {
        appendHere(routine.parameters(), routine.body(), arguments);
        return value(routine.result());
    }

    /** The same for a subroutine. */
    public final List<Value> inline(Subroutine subroutine, List<Value> arguments) {
        appendHere(subroutine.parameters(), subroutine.body(), arguments);
        return values(resultsOf(subroutine, ir.statements()));
    }

    private void appendHere(List<Temp> parameters, List<Stmt> body, List<Value> arguments) {
        bind(parameters, arguments);
        keepsSite = true;
        append(body);
        keepsSite = false;
    }

    /** Replaces an expression, whose operands have been replaced already. */
    protected Value expr(Expr expr) {
        return ir.emit(expr);
    }

    /** Replaces a statement of the input. */
    protected void stmt(Stmt stmt) {
        switch (stmt) {
            case Let(var result, var expr, var site) -> {
                ir.at(keepsSite ? ir.site() : site);
                values.put(result, expr(expr.map(replacement)));
            }
            case Store(var memory, var index, var value, var site) ->
                ir.add(new Store(memory, value(index), value(value), site));
            case Assign(var variable, var value) -> ir.add(new Assign(variable, value(value)));

            case LoadWide(var results, var memory, var index) ->
                ir.add(new LoadWide(fresh(results), memory, value(index)));
            case StoreWide(var memory, var index, var stored) ->
                ir.add(new StoreWide(memory, value(index), values(stored)));
            case TileStep(var op, var results, var memories, var operands, var site) ->
                ir.add(new TileStep(op, fresh(results), memories, values(operands), site));
            case Invoke(var results, var callee, var arguments, var site) -> {
                ir.at(keepsSite ? ir.site() : site);
                bind(results, ir.call(callee(callee), values(arguments)));
            }
            case Barrier _, Allocate _ -> ir.add(stmt);
            case If(var test, var then, var otherwise) ->
                ir.branch(value(test), () -> append(then), () -> append(otherwise));
            case Block(var label, var results, var body) ->
                bind(results, ir.block(fresh(label), fresh(results), region(body)));
            case Loop(var label, var parameters, var initial, var body) ->
                ir.add(new Loop(fresh(label), fresh(parameters), values(initial), region(body)));
            case Break(var label, var results) -> ir.add(new Break(label(label), values(results)));
            case Continue(var label, var next) -> ir.add(new Continue(label(label), values(next)));
            case Fail(var failure, var shown) -> ir.add(new Fail(failure, values(shown)));
        }
    }

    protected final List<Stmt> region(List<Stmt> stmts) {
        return ir.region(() -> append(stmts));
    }

    /** The replacement of an input value. */
    protected final Value value(Value value) {
        return value instanceof Temp temp ? requireNonNull(values.get(temp), "a temp is used out of scope") : value;
    }

    protected final List<Value> values(List<? extends Value> inputs) {
        List<Value> replaced = new ArrayList<>(inputs.size());
        for (Value input : inputs) {
            replaced.add(value(input));
        }
        return replaced;
    }

    protected final void bind(List<Temp> inputs, List<? extends Value> replacements) {
        for (int i = 0; i < inputs.size(); i++) {
            values.put(inputs.get(i), replacements.get(i));
        }
    }

    protected final Label label(Label label) {
        return requireNonNull(labels.get(label), "a jump is outside its target");
    }

    protected final Label fresh(Label label) {
        Label replacement = new Label();
        labels.put(label, replacement);
        return replacement;
    }

    protected final List<Temp> fresh(List<Temp> inputs) {
        List<Temp> replacements = new ArrayList<>(inputs.size());
        for (Temp input : inputs) {
            replacements.add(new Temp(input.type()));
        }
        bind(inputs, replacements);
        return replacements;
    }
}

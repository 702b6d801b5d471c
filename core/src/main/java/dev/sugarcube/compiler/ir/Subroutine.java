package dev.sugarcube.compiler.ir;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A function that {@link Stmt.Invoke} calls, compared by identity. It returns its results where its body ends. It may use the
 * kernel's scalars and memories, but has its own temps, variables and labels. It neither fails, recurs nor waits for other
 * items, and no boolean crosses a call. Only the code stage has subroutines, so the analyses never meet one.
 */
public final class Subroutine {
    /** Keeps sums of sizes from overflowing. */
    private static final int MAX_INLINED_SIZE = 1 << 28;

    private final String name;
    private final List<Temp> parameters;
    private final List<Stmt> body;
    private final List<Value> results;
    private final Set<Object> inputs = new LinkedHashSet<>();
    private boolean writes;
    private int inlinedSize;

    /** Takes a name for dumps, which is never emitted. */
    public Subroutine(String name, List<Temp> parameters, List<Stmt> body, List<? extends Value> results) {
        this.name = name;
        this.parameters = parameters;
        this.body = body;
        this.results = List.copyOf(results);
        Regions.forEach(body, this::survey);
        results.stream().filter(Scalar.class::isInstance).forEach(inputs::add);
    }

    private void survey(Stmt stmt) {
        int size = 1;
        for (Value operand : stmt.operands()) {
            if (operand instanceof Scalar) {
                inputs.add(operand);
            }
        }
        Access access = Access.of(stmt);
        if (access != null) {
            inputs.add(access.memory());
            writes |= access.writes();
        } else if (stmt instanceof Stmt.Invoke call) {
            inputs.addAll(call.callee().inputs);
            writes |= call.callee().writes;
            size = call.callee().inlinedSize;
        } else if (stmt instanceof Stmt.Let let
                && (let.expr() instanceof Expr.Start || let.expr() instanceof Expr.Position)) {
            inputs.add(let.expr());
        }
        inlinedSize = Math.min(inlinedSize + size, MAX_INLINED_SIZE);
    }

    /** Whether a subroutine may have the statement. In an indirect launch only PTX's entry knows its group. */
    public static boolean mayHold(Stmt stmt) {
        return switch (stmt) {
            case Stmt.Barrier _, Stmt.Allocate _, Stmt.TileStep _, Stmt.Fail _ -> false;
            case Stmt.Let(var _, Expr.Position(var coordinate), var _) -> !coordinate.isOfGrid();
            case Stmt.Let let -> !(let.expr() instanceof Expr.Exchange);
            default -> true;
        };
    }

    public Subroutine withBody(List<Stmt> newBody) {
        return new Subroutine(name, parameters, newBody, results);
    }

    public String name() {
        return name;
    }

    public List<Temp> parameters() {
        return parameters;
    }

    public List<Stmt> body() {
        return body;
    }

    public List<Value> results() {
        return results;
    }

    /** The scalars, memories, starts and positions that it or its callees use. */
    public Set<Object> inputs() {
        return Collections.unmodifiableSet(inputs);
    }

    /** Whether it or a callee writes any memory. */
    public boolean writes() {
        return writes;
    }

    /** About how many statements it would have if all its calls were inlined. */
    public int inlinedSize() {
        return inlinedSize;
    }
}

package dev.sugarcube.compiler.lower.control;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Replaces block results and loop parameters by variables, so that jumps carry no values. */
public final class LeaveSsa extends Rewriter {
    private final Map<Label, List<Variable>> variables = new HashMap<>();

    private LeaveSsa() {}

    public static Kernel apply(Kernel kernel) {
        return new LeaveSsa().rewrite(DeadCode.remove(kernel));
    }

    @Override
    protected void stmt(Stmt stmt) {
        switch (stmt) {
            case Block(var label, var results, var body) -> {
                declare(label, results);
                ir.block(fresh(label), List.of(), region(body));
                read(label, results);
            }
            case Loop(var label, var parameters, var initial, var body) -> {
                declare(label, parameters);
                assign(label, initial);
                ir.add(new Loop(fresh(label), List.of(), List.of(), ir.region(() -> {
                    read(label, parameters);
                    append(body);
                })));
            }
            case Break(var label, var values) -> {
                assign(label, values);
                ir.leave(label(label));
            }
            case Continue(var label, var values) -> {
                assign(label, values);
                ir.add(new Continue(label(label), List.of()));
            }
            default -> super.stmt(stmt);
        }
    }

    private void declare(Label label, List<Temp> temps) {
        variables.put(
                label, temps.stream().map(temp -> new Variable(temp.type())).toList());
    }

    private void assign(Label label, List<Value> values) {
        for (int i = 0; i < values.size(); i++) {
            ir.add(new Assign(requireNonNull(variables.get(label)).get(i), value(values.get(i))));
        }
    }

    private void read(Label label, List<Temp> temps) {
        bind(
                temps,
                requireNonNull(variables.get(label)).stream()
                        .map(variable -> ir.emit(new Get(variable)))
                        .toList());
    }
}

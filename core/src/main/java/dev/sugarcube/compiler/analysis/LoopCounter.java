package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An integer that a loop tests first in each iteration, and to which its last jump adds a constant.
 *
 * @param relation what holds between the counter and the end when the loop is left
 * @param exit the branch on that test
 * @param next the parameters of the next iteration
 */
record LoopCounter(Temp counter, Relation relation, Value end, long step, If exit, List<Value> next) {
    static @Nullable LoopCounter of(Loop loop) {
        List<Stmt> body = loop.body();
        if (body.size() < 3
                || !(body.get(0) instanceof Let(var isDone, Compare(var relation, Temp counter, var end), var _))
                || !(body.get(1) instanceof If exit)
                || !(body.getLast() instanceof Continue(var label, var next))
                || label != loop.label()
                || !exit.test().equals(isDone)
                || Regions.completes(exit.then())
                || counter.type().isFloat()
                || !loop.parameters().contains(counter)) {
            return null;
        }
        int position = loop.parameters().indexOf(counter);
        BaseOffset stepped = BaseOffset.of(next.get(position));
        return stepped.base().equals(counter)
                ? new LoopCounter(counter, relation, end, stepped.displacement(), exit, next)
                : null;
    }
}

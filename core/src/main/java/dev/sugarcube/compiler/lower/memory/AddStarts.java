package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.function.Predicate;

/** For targets that bind whole arrays or pages: makes every index count from the start of what is bound. */
public final class AddStarts extends Rewriter {
    private final Predicate<Buffer> mayBeOffset;

    public AddStarts(Builder ir, Predicate<Buffer> mayBeOffset) {
        super(ir);
        this.mayBeOffset = mayBeOffset;
    }

    @Override
    protected Value expr(Expr expr) {
        return ir.emit(
                switch (expr) {
                    case Load(Buffer buffer, var index) -> new Load(buffer, offset(buffer, index));
                    case Atomic(var op, Buffer buffer, var index, var values) ->
                        new Atomic(op, buffer, offset(buffer, index), values);
                    default -> expr;
                });
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (stmt instanceof Store(Buffer buffer, var index, var value, var site)) {
            ir.add(new Store(buffer, offset(buffer, value(index)), value(value), site));
        } else if (stmt instanceof LoadWide(var results, var buffer, var index)) {
            ir.add(new LoadWide(fresh(results), buffer, offset(buffer, value(index))));
        } else if (stmt instanceof StoreWide(var buffer, var index, var stored)) {
            ir.add(new StoreWide(buffer, offset(buffer, value(index)), values(stored)));
        } else {
            super.stmt(stmt);
        }
    }

    private Value offset(Buffer buffer, Value index) {
        return mayBeOffset.test(buffer) ? ir.binary(BinaryOp.ADD, index, ir.emit(new Start(buffer))) : index;
    }
}

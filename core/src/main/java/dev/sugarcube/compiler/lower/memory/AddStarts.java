package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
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
    /** A larger kernel is not bound by memory, and a second copy of it would only cost compile time. */
    private static final int MAX_VERSIONED_STATEMENTS = 150;

    private final Predicate<Buffer> mayBeOffset;

    private AddStarts(Builder ir, Predicate<Buffer> mayBeOffset) {
        super(ir);
        this.mayBeOffset = mayBeOffset;
    }

    public static Kernel apply(Kernel kernel) {
        return new AddStarts(new Builder(), _ -> true).rewrite(kernel);
    }

    /** HotSpot vectorises a loop only if its arrays share one index, so whole arrays get a version with no offsets. */
    public static Kernel applyIfAny(Kernel kernel) {
        if (!kernel.subroutines().isEmpty()) {
            return apply(kernel);
        }
        Builder ir = new Builder();
        return kernel.withBody(ir.region(() -> {
            Value starts = Constant.of(0);
            for (Buffer buffer : kernel.buffers()) {
                starts = buffer.equals(Buffer.FAULTS)
                        ? starts
                        : ir.binary(BinaryOp.OR, starts, ir.emit(new Start(buffer)));
            }
            boolean versioned = Regions.size(kernel.body()) <= MAX_VERSIONED_STATEMENTS;
            ir.branch(
                    versioned ? ir.compare(Relation.EQUAL, starts, Constant.of(0)) : Constant.FALSE,
                    () -> new AddStarts(ir, Buffer.FAULTS::equals).append(kernel.body()),
                    () -> new AddStarts(ir, _ -> true).append(kernel.body()));
        }));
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
        } else if (stmt instanceof LoadWide(var results, Buffer buffer, var index)) {
            ir.add(new LoadWide(fresh(results), buffer, offset(buffer, value(index))));
        } else if (stmt instanceof StoreWide(Buffer buffer, var index, var stored)) {
            ir.add(new StoreWide(buffer, offset(buffer, value(index)), values(stored)));
        } else {
            super.stmt(stmt);
        }
    }

    private Value offset(Buffer buffer, Value index) {
        return mayBeOffset.test(buffer) ? ir.binary(BinaryOp.ADD, index, ir.emit(new Start(buffer))) : index;
    }
}

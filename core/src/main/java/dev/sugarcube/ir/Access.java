package dev.sugarcube.ir;

import dev.sugarcube.ir.Expr.Atomic;
import dev.sugarcube.ir.Expr.Load;
import dev.sugarcube.ir.Stmt.Let;
import dev.sugarcube.ir.Stmt.LoadWide;
import dev.sugarcube.ir.Stmt.Store;
import dev.sugarcube.ir.Stmt.StoreWide;
import org.jspecify.annotations.Nullable;

/** What a statement does to memory, starting at an index. */
public record Access(Memory memory, Value index, boolean reads, boolean writes) {
    public static @Nullable Access of(Stmt stmt) {
        return switch (stmt) {
            case Let(var _, Load load, var _) -> new Access(load.memory(), load.index(), true, false);
            case Let(var _, Atomic atomic, var _) -> new Access(atomic.memory(), atomic.index(), true, true);
            case Store store -> new Access(store.memory(), store.index(), false, true);
            case LoadWide load -> new Access(load.buffer(), load.index(), true, false);
            case StoreWide store -> new Access(store.buffer(), store.index(), false, true);

            default -> null;
        };
    }
}

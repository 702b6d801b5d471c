package dev.sugarcube.compiler.ir;

import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a statement does to memory, starting at an index. A call's accesses are those of its callee's statements. */
public record Access(Memory memory, Value index, boolean reads, boolean writes) {
    public static @Nullable Access of(Stmt stmt) {
        return switch (stmt) {
            case Let(var _, Load load, var _) -> new Access(load.memory(), load.index(), true, false);
            case Let(var _, Atomic atomic, var _) -> new Access(atomic.memory(), atomic.index(), true, true);
            case Store store -> new Access(store.memory(), store.index(), false, true);
            case LoadWide load -> new Access(load.memory(), load.index(), true, false);
            case StoreWide store -> new Access(store.memory(), store.index(), false, true);

            case TileStep step ->
                allOf(step).stream()
                        .max(Comparator.comparing(access -> access.memory() instanceof Buffer))
                        .orElse(null);
            case Let _,
                    Stmt.Invoke _,
                    Stmt.Assign _,
                    Stmt.Barrier _,
                    Stmt.Allocate _,
                    Stmt.If _,
                    Stmt.Block _,
                    Stmt.Loop _,
                    Stmt.Break _,
                    Stmt.Continue _,
                    Stmt.Fail _ -> null;
        };
    }

    /** A step may touch several memories, anywhere, and so its index is no constant. {@link #of} prefers a buffer among them. */
    static List<Access> allOf(Stmt stmt) {
        if (!(stmt instanceof TileStep step)) {
            Access only = of(stmt);
            return only == null ? List.of() : List.of(only);
        }
        List<Access> accesses = new ArrayList<>();
        for (Memory memory : step.memories()) {
            boolean writes = accesses.isEmpty() && step.op().writes();
            accesses.add(new Access(memory, Scalar.ZERO, !writes, writes));
        }
        return accesses;
    }
}

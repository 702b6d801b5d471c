package dev.sugarcube.compiler.lower.calls;

import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Stmt;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * To a driver's compiler, all that follows a check lies within it, and its time and its stack grow faster than that depth. So a
 * long chain of checks, or of any other exits, is cut into {@link Pieces} that lie side by side. The input has left SSA.
 */
public final class CutChains {
    private final Set<Stmt> cuts = Collections.newSetFromMap(new IdentityHashMap<>());
    private final int exitsInPiece;

    private CutChains(int exitsInPiece) {
        this.exitsInPiece = exitsInPiece;
    }

    public static Kernel apply(Kernel kernel, int exitsInPiece) {
        CutChains pass = new CutChains(exitsInPiece);
        kernel.bodies().forEach(pass::survey);
        return pass.cuts.isEmpty() ? kernel : new PieceLoops(pass.cuts::contains).rewrite(kernel);
    }

    private void survey(List<Stmt> region) {
        region.forEach(stmt -> stmt.regions().forEach(this::survey));
        Chains.ends(region, exitsInPiece).forEach(end -> cuts.add(region.get(end)));
    }
}

package dev.sugarcube.compiler.sharing;

import dev.sugarcube.KernelCompileException;
import dev.sugarcube.compiler.frontend.Program;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.ir.Stmt;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds which accesses of a program's items can meet at one element, and what a launch needs because of that. */
public final class Conflicts {
    /** Null if items plainly never meet, as in most programs. */
    private final @Nullable Judgements judgements;

    public Conflicts(Program program) {
        List<Stmt> stmts = SharedAccesses.ofUser(program);
        judgements = stmts.isEmpty() ? null : new Judgements(program, stmts);
    }

    /** The user's own accesses to the memories where items may meet, in order. No other is watched or made atomic. */
    public List<SharedAccess> accesses() {
        return judgements == null ? List.of() : judgements.accesses();
    }

    /**
     * The verdict on a launch that is not empty. If it allows races, nothing is refused or watched.
     *
     * @throws KernelCompileException if two items are sure to race
     */
    public Verdict judge(Arguments arguments, boolean allowsRaces) {
        return judgements == null ? Verdict.SAFE : judgements.judge(arguments, allowsRaces);
    }
}

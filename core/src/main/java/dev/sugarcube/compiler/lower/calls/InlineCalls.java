package dev.sugarcube.compiler.lower.calls;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;

/** Inlines the subroutines that have one call, and those whose copies add little. */
public final class InlineCalls extends Rewriter {
    private final Set<Subroutine> inlined;

    private final boolean areRoutines;

    private InlineCalls(Set<Subroutine> inlined, boolean areRoutines) {
        this.areRoutines = areRoutines;
        this.inlined = inlined;
    }

    /**
     * Inlines routines, which count to the line of their call.
     *
     * @param allowance how many statements the further copies of each may add, or a negative number if it must stay
     */
    public static Kernel ofRoutines(Kernel kernel, ToIntFunction<Subroutine> allowance) {
        return apply(kernel, allowance, true);
    }

    /** The same for methods, whose statements keep their sites. */
    public static Kernel ofMethods(Kernel kernel, ToIntFunction<Subroutine> allowance) {
        return apply(kernel, allowance, false);
    }

    private static Kernel apply(Kernel kernel, ToIntFunction<Subroutine> allowance, boolean areRoutines) {
        Set<Subroutine> inlined = choose(kernel, allowance);
        return inlined.isEmpty() ? kernel : new InlineCalls(inlined, areRoutines).rewrite(kernel);
    }

    /** Those that would be inlined. */
    public static Set<Subroutine> choose(Kernel kernel, ToIntFunction<Subroutine> allowance) {
        Map<Subroutine, Long> copies = new HashMap<>();
        Set<Subroutine> inlined = new HashSet<>();
        count(kernel.body(), 1, copies);
        for (Subroutine subroutine : kernel.subroutines().reversed()) {
            long count = requireNonNull(copies.get(subroutine));
            boolean inlines = (count - 1) * Regions.size(subroutine.body()) <= allowance.applyAsInt(subroutine);
            if (inlines) {
                inlined.add(subroutine);
            }
            count(subroutine.body(), inlines ? count : 1, copies);
        }
        return inlined;
    }

    private static void count(List<Stmt> body, long times, Map<Subroutine, Long> copies) {
        Regions.all(body, Invoke.class).forEach(call -> copies.merge(call.callee(), times, Long::sum));
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (!(stmt instanceof Invoke(var results, var input, var arguments, var site)) || !inlined.contains(input)) {
            super.stmt(stmt);
            return;
        }
        Subroutine callee = callee(input);
        if (areRoutines) {
            ir.at(site);
            bind(results, new Rewriter(ir).inline(callee, values(arguments)));
        } else {
            bind(callee.parameters(), values(arguments));
            append(callee.body());
            bind(results, values(resultsOf(callee, ir.statements())));
        }
    }
}

package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.heap.Budget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the copies of each method have taken of the {@link Budget}, to find those to blame when a kernel grows too large. */
final class InliningCosts {
    /** In instructions. A call would save nothing for a shorter method. */
    private static final int MIN_LARGE = 50;

    /** A method is to blame for one part in so many, or more. */
    private static final int LEAST_SHARE = 50;

    private record Open(JavaMethod method, int start) {}

    private static final class Cost {
        int calls;
        long instructions;
    }

    private final Budget budget;
    private final List<Open> open = new ArrayList<>();
    private final Map<JavaMethod, Cost> costs = new HashMap<>();
    private final Set<JavaMethod> inlinedAnyway = new HashSet<>();

    InliningCosts(Budget budget) {
        this.budget = budget;
    }

    /**
     * @param depth the number of calls round this one
     * @param mayMeet whether it may reach a barrier or its kin, which a procedure must not
     */
    void enter(JavaMethod method, int depth, boolean mayMeet) {
        if (mayMeet) {
            inlinedAnyway.add(method);
        }
        leaveTo(depth);
        open.add(new Open(method, budget.spent()));
    }

    void leave(int depth) {
        Cost cost = costs.computeIfAbsent(open.get(depth).method(), _ -> new Cost());
        cost.calls++;
        cost.instructions += budget.spent() - open.get(depth).start();
        leaveTo(depth);
    }

    private void leaveTo(int depth) {
        open.subList(depth, open.size()).clear();
    }

    /**
     * The methods that should be called, and not inlined. Procedures are shared only within their outermost call, so these
     * include the callers that are open. The kernel's own method is left out unless it holds the copies itself,
     * since then the objects that it makes need not be copied across calls.
     */
    Set<JavaMethod> toBlame() {
        Set<JavaMethod> blamed = new HashSet<>();
        costs.forEach((method, cost) -> {
            if (cost.calls > 1
                    && cost.instructions >= (long) MIN_LARGE * cost.calls
                    && cost.instructions >= budget.spent() / LEAST_SHARE) {
                blamed.add(method);
            }
        });
        for (int i = 0; i < open.size() && !blamed.isEmpty(); i++) {
            boolean holdsCopies = i == open.size() - 1 || open.get(i + 1).start() > budget.spent() / 2;
            if (holdsCopies || open.get(i).start() > 0) {
                blamed.add(open.get(i).method());
            }
            if (holdsCopies) {
                break;
            }
        }
        blamed.removeAll(inlinedAnyway);
        return blamed;
    }
}

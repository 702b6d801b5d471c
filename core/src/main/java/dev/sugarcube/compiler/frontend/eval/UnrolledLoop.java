package dev.sugarcube.compiler.frontend.eval;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.heap.MergePoint;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A loop whose body is evaluated once for each iteration. */
final class UnrolledLoop {
    private final Heap heap;
    private final boolean isAsked;
    private @Nullable MergePoint nextPass;

    /** Whether the iteration at hand has met a way out that is decided at compile time. */
    private boolean isCounted;

    UnrolledLoop(Heap heap, boolean isAsked) {
        this.heap = heap;
        this.isAsked = isAsked;
    }

    /** Appends the iterations and returns true. If the loop proves unfit and unrolling was not asked for, appends nothing. */
    boolean evaluate(State entry, Consumer<State> body) {
        boolean[] finished = {false};
        List<Stmt> code = heap.ir.region(() -> finished[0] = passes(entry.copy(), body));
        if (finished[0]) {
            heap.ir.addAll(code);
        }
        return finished[0];
    }

    private boolean passes(State entry, Consumer<State> body) {
        Site site = heap.ir.site();
        int size = 0;
        State state = entry;
        for (int pass = 0; state != null; pass++) {
            if (pass > (isAsked ? Unrolling.MAX_ASKED_PASSES : Unrolling.MAX_PASSES) || size > Unrolling.MAX_SIZE) {
                return unfit(
                        "has over " + Unrolling.MAX_ASKED_PASSES + " passes",
                        "remove @Unroll, or unroll a short loop inside a long one.");
            }
            isCounted = false;
            State top = state;
            int start = heap.ir.statements().size();
            state = MergePoint.of(heap, join -> {
                nextPass = join;
                body.accept(top);
            });
            heap.ir.at(site);
            if (state != null && !isCounted) {
                return unfit(
                        "has a number of passes that is known only as it runs",
                        "compare its counter with constants or captured values, or remove @Unroll.");
            }
            List<Stmt> code = heap.ir.statements();
            size += isAsked ? 0 : Unrolling.size(code.subList(start, code.size()));
        }
        return true;
    }

    private boolean unfit(String problem, String fix) {
        if (isAsked) {
            throw Refusal.tooLarge("The loop cannot be unrolled, because it " + problem, fix);
        }
        return false;
    }

    /** Takes the test of a branch that may leave the loop. */
    void mayLeave(Value test) {
        isCounted = isCounted || test instanceof Constant || (isAsked && heap.constants.demand(test) != null);
    }

    void repeat(State state) {
        requireNonNull(nextPass).arrive(state);
    }
}

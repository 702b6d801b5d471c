package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.compiler.frontend.capture.Captures;
import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The calls that are being inlined. A recursion is inlined too, on the guess that it soon ends. Where it does not, its method
 * is marked and the evaluation starts again, to make a {@link Recursion} of it.
 */
final class CallChain {
    private static final int MAX_DEPTH = 100;

    /** How often a recursion may come back to captured objects that it has left, each time with another copy of their code. */
    private static final int MAX_REVISITS = 64;

    /** Loops are evaluated several times, so a walk that loops over the children of captured nodes is slow to inline. */
    private static final int MAX_LOOPS_IN_WALK = 6;

    private static final int MIN_BLAMED_DEPTH = 8;

    private static final class Frame {
        final JavaMethod method;
        final List<Operand> arguments;
        final int loops;

        /** In a method's outermost frame, the captured objects that its inner ones were given. */
        @Nullable
        Set<Object> visited;

        int revisits;

        Frame(JavaMethod method, List<Operand> arguments, int loops) {
            this.method = method;
            this.loops = loops;
            this.arguments = arguments;
        }
    }

    private final Captures captures;
    private final Set<JavaMethod> recursive;
    private final Set<JavaMethod> large;
    private final List<Frame> frames = new ArrayList<>();

    /** How deep each method has been within itself. */
    private final Map<JavaMethod, Integer> depths = new LinkedHashMap<>();

    CallChain(Captures captures, SpeculationLog speculations) {
        this.captures = captures;
        this.recursive = speculations.recursive;
        this.large = speculations.large;
    }

    boolean hasLargeMethods() {
        return !large.isEmpty();
    }

    /** Returns whether any is new. */
    boolean markLarge(Set<JavaMethod> methods) {
        return large.addAll(methods);
    }

    boolean staysCall(JavaMethod method) {
        return recursive.contains(method) || large.contains(method);
    }

    boolean hasRecursed() {
        return !depths.isEmpty();
    }

    int depth() {
        return frames.size();
    }

    /** Takes the number of loops round the call. */
    void enter(JavaMethod method, List<Operand> arguments, int loops) {
        Frame outermost = null;
        Frame innermost = null;
        int depth = 1;
        for (Frame frame : frames) {
            if (frame.method == method) {
                outermost = outermost == null ? frame : outermost;
                innermost = frame;
                depth++;
            }
        }
        frames.add(new Frame(method, arguments, loops));
        if (outermost != null && innermost != null) {
            depths.merge(method, depth, Math::max);
            visit(outermost, innermost.arguments, arguments, loops);
        }
        if (frames.size() > MAX_DEPTH) {
            if (markRecursion()) {
                throw new SpeculationLog.Restart();
            }
            throw Refusal.tooLarge(
                    "The kernel's calls nest over " + MAX_DEPTH + " deep", "merge some of the methods into one.");
        }
    }

    /** Looks at the first captured object that a method passes to itself in place of another. */
    private void visit(Frame outermost, List<Operand> before, List<Operand> arguments, int loops) {
        for (int i = 0; i < arguments.size(); i++) {
            List<Ref> known = before.get(i).options();
            for (Ref option : arguments.get(i).options()) {
                if (option instanceof Captured node && !node.type().isArray() && !known.contains(node)) {
                    if (outermost.visited == null) {
                        outermost.visited = Collections.newSetFromMap(new IdentityHashMap<>());
                    }
                    outermost.revisits += outermost.visited.add(captures.objectOf(node)) ? 0 : 1;
                    if (outermost.revisits > MAX_REVISITS || loops - outermost.loops > MAX_LOOPS_IN_WALK) {
                        SpeculationLog.restartIfNew(recursive, outermost.method);
                    }
                    return;
                }
            }
        }
    }

    /** Leaves all calls but so many. */
    void leaveTo(int depth) {
        frames.subList(depth, frames.size()).clear();
    }

    /** Marks the method that the chain has most often, and returns false if it has none twice. */
    boolean markRecursion() {
        Map<JavaMethod, Integer> counts = new LinkedHashMap<>();
        frames.forEach(frame -> counts.merge(frame.method, 1, Integer::sum));
        return markMostOf(counts, 2);
    }

    /** The same for a finished evaluation, and the recursions that it has inlined to some depth. */
    boolean markDeepRecursion() {
        return markMostOf(depths, MIN_BLAMED_DEPTH);
    }

    private boolean markMostOf(Map<JavaMethod, Integer> counts, int least) {
        return counts.entrySet().stream()
                .filter(count -> count.getValue() >= least)
                .reduce((first, second) -> second.getValue() > first.getValue() ? second : first)
                .map(count -> recursive.add(count.getKey()))
                .orElse(false);
    }
}

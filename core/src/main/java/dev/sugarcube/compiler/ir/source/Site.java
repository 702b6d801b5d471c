package dev.sugarcube.compiler.ir.source;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A place in the user's Java, with the calls that were inlined to reach it.
 *
 * @param isExact whether one of them is {@code FloatMath.exactly}, which keeps fast math out
 */
public record Site(StackTraceElement frame, @Nullable Site caller, boolean isExact) {
    /** The site of code that the compiler adds. */
    public static final Site GENERATED = new Site(new StackTraceElement("generated", "code", null, -1), null);

    public Site(StackTraceElement frame, @Nullable Site caller) {
        this(frame, caller, (caller != null && caller.isExact) || keepsExact(frame));
    }

    private static boolean keepsExact(StackTraceElement frame) {
        return frame.getMethodName().equals("exactly") && frame.getClassName().equals("dev.sugarcube.FloatMath");
    }

    /** An equal site, to be the caller of all that one call inlines. Its identity tells that code from another call's. */
    public Site ofOneCall() {
        return new Site(frame, caller);
    }

    /** The call chain, innermost first. */
    public List<StackTraceElement> calls() {
        List<StackTraceElement> calls = new ArrayList<>();
        for (Site site = this; site != null; site = site.caller) {
            calls.add(site.frame);
        }
        return calls;
    }
}

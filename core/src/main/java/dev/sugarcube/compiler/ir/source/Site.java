package dev.sugarcube.compiler.ir.source;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A place in the user's Java, with the calls that were inlined to reach it. */
public record Site(StackTraceElement frame, @Nullable Site caller) {
    /** The site of code that the compiler adds. */
    public static final Site GENERATED = new Site(new StackTraceElement("generated", "code", null, -1), null);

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

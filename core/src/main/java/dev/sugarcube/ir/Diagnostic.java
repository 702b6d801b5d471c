package dev.sugarcube.ir;

import dev.sugarcube.KernelCompileException;
import java.util.List;
/** What the user reads when a kernel is refused or fails: the problem, the Java call chain and the fix. */
public record Diagnostic(String problem, Site site, String fix) {
    private static final int MAX_CALLS = 24;

    public String render() {
        StringBuilder text = new StringBuilder(problem).append('\n');
        List<StackTraceElement> calls = site.calls();
        int omitted = calls.size() - MAX_CALLS;
        for (int i = 0; i < calls.size(); i++) {
            if (omitted > 0 && i == MAX_CALLS / 2) {
                text.append("    ... ").append(omitted).append(" more\n");
            }
            if (i < MAX_CALLS / 2 || i >= MAX_CALLS / 2 + omitted) {
                text.append("    at ").append(calls.get(i)).append('\n');
            }
        }
        return text.append("Fix: ").append(fix).toString();
    }

    public KernelCompileException toRefusal() {
        return new KernelCompileException(render());
    }
}

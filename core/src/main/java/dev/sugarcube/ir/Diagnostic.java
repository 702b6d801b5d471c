package dev.sugarcube.ir;

import dev.sugarcube.KernelCompileException;
import java.util.List;

/** What the user reads when a kernel is refused or fails: the problem, the Java call chain and the fix. */
public record Diagnostic(String problem, Site site, String fix) {
    public String render() {
        StringBuilder text = new StringBuilder(problem).append('\n');
        List<StackTraceElement> calls = site.calls();
        for (int i = 0, repeats = 1; i < calls.size(); i += repeats) {
            for (repeats = 1;
                    i + repeats < calls.size() && calls.get(i + repeats).equals(calls.get(i)); ) {
                repeats++;
            }
            text.append("    at ").append(calls.get(i)).append(repeats > 1 ? ", " + repeats + " times\n" : "\n");
        }
        return text.append("Fix: ").append(fix).toString();
    }

    public KernelCompileException toRefusal() {
        return new KernelCompileException(render());
    }
}

package dev.sugarcube.compiler.ir.source;

import dev.sugarcube.KernelCompileException;
import java.util.ArrayList;
import java.util.List;

/** What the user reads when a kernel is refused or fails: the problem, the Java call chain and the fix. */
public record Diagnostic(String problem, Site site, String fix) {
    /** Of a longer chain, as mutual recursion makes, only this many lines at each end are shown. */
    private static final int END_LINES = 15;

    public String render() {
        List<String> lines = new ArrayList<>();
        List<StackTraceElement> calls = site.calls();
        for (int i = 0, repeats = 1; i < calls.size(); i += repeats) {
            for (repeats = 1;
                    i + repeats < calls.size() && calls.get(i + repeats).equals(calls.get(i)); ) {
                repeats++;
            }
            lines.add(calls.get(i) + (repeats > 1 ? ", " + repeats + " times" : ""));
        }
        int hidden = lines.size() - 2 * END_LINES;
        if (hidden > 1) {
            lines.subList(END_LINES, END_LINES + hidden).clear();
            lines.add(END_LINES, "... " + hidden + " more places");
        }
        return problem + "\n    at " + String.join("\n    at ", lines) + "\nFix: " + fix;
    }

    public KernelCompileException toRefusal() {
        return new KernelCompileException(render());
    }
}

package dev.sugarcube.compiler.ir;

import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.List;

/**
 * One way in which an item can fail as it runs. Its text stays on the host; only numbers come from the device.
 *
 * @param fragments the text before, between and after the values
 * @param formats the Java type of each value
 * @param optional whether this is the check of an index or a divisor, which an unchecked launch goes without
 */
public record Failure(List<String> fragments, List<Element> formats, Site site, String fix, boolean optional) {
    /** The message for the given values, in which {@code item} says which item failed. */
    public Diagnostic describe(long[] values, String item) {
        StringBuilder problem = new StringBuilder(fragments.getFirst());
        for (int i = 0; i < formats.size(); i++) {
            problem.append(i < values.length ? formats.get(i).format(values[i]) : "?");
            problem.append(fragments.get(i + 1));
        }
        return new Diagnostic(problem + " (" + item + ")", site, fix);
    }
}

package dev.sugarcube.compiler.ir;

import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.source.Recipe;
import dev.sugarcube.compiler.ir.source.Replay;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One way in which an item can fail as it runs. Its text stays on the host; only numbers come from the device.
 *
 * @param fragments the text before, between and after the values
 * @param formats the Java type of each value that the text shows. Any further values are for the exception.
 * @param thrown the exception that Java would throw, if there is one
 * @param locator in code that several calls share, what tells the whole call chain from the values
 */
public record Failure(
        List<String> fragments,
        List<Element> formats,
        Site site,
        String fix,
        Reason reason,
        Recipe.@Nullable Thrown thrown,
        @Nullable Function<long[], Site> locator) {
    public Failure(
            List<String> fragments,
            List<Element> formats,
            Site site,
            String fix,
            Reason reason,
            Recipe.@Nullable Thrown thrown) {
        this(fragments, formats, site, fix, reason, thrown, null);
    }

    public Failure locatedBy(Function<long[], Site> newLocator) {
        return new Failure(fragments, formats, site, fix, reason, thrown, newLocator);
    }

    private Site siteFor(long[] values) {
        return locator == null ? site : locator.apply(values);
    }

    public enum Reason {
        /** The check of an index or a divisor, which an unchecked launch goes without. */
        OPTIONAL_CHECK,
        CHECK,
        THROW,

        /** It never happens, and marks the way to a handler. See {@link Stmt.If#caught}. */
        CAUGHT
    }

    public boolean optional() {
        return reason == Reason.OPTIONAL_CHECK;
    }

    /** The exception for the given values. Its stack trace has the kernel's calls, and then those of the launch. */
    public @Nullable Throwable cause(long[] values, List<StackTraceElement> launch) {
        return thrown == null
                ? null
                : Replay.exception(
                        thrown,
                        values,
                        Stream.concat(siteFor(values).calls().stream(), launch.stream())
                                .toList());
    }

    /** The message for the given values and their {@link #cause}, in which {@code item} says which item failed. */
    public Diagnostic describe(long[] values, @Nullable Throwable cause, String item) {
        String problem = reason == Reason.THROW && cause != null ? textOf(cause, values) : text(values);
        return new Diagnostic(problem + " (" + item + ")", siteFor(values), fix);
    }

    private String textOf(Throwable cause, long[] values) {
        try {
            return "The kernel threw " + cause;
        } catch (RuntimeException _) {
            return text(values);
        }
    }

    private String text(long[] values) {
        StringBuilder text = new StringBuilder(fragments.getFirst());
        for (int i = 0; i < formats.size(); i++) {
            text.append(i < values.length ? formats.get(i).format(values[i]) : "?");
            text.append(fragments.get(i + 1));
        }
        return text.toString();
    }
}

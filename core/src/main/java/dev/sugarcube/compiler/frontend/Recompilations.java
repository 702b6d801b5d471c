package dev.sugarcube.compiler.frontend;

import dev.sugarcube.compiler.ir.Diagnostic;
import dev.sugarcube.compiler.ir.Site;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Warns once of a kernel that keeps being compiled again, and says why. */
final class Recompilations {
    private static final int TOLERATED = 15;

    private final AtomicInteger compilations = new AtomicInteger();

    /** Counts a compilation. The reason is asked for only if it is shown. */
    void count(Site site, Supplier<String> reason) {
        if (compilations.incrementAndGet() == TOLERATED + 1) {
            String warning = new Diagnostic(
                            "A kernel has been compiled " + (TOLERATED + 1) + " times, this time because "
                                    + reason.get(),
                            site,
                            "if that keeps changing, make it a plain captured number: not @Comptime, a local array's"
                                    + " length, an unrolled loop's bound or an object's class.")
                    .render();
            System.getLogger("dev.sugarcube.compilation").log(System.Logger.Level.WARNING, warning);
        }
    }
}

package dev.sugarcube.compiler.lower;

import java.util.ArrayList;
import java.util.List;

/**
 * A target's passes, in order. They run in two stages, and the disk cache is consulted in between.
 *
 * @param launch from one item's code to a whole launch's. These fix all that the host must know of a kernel.
 * @param code from there to what the emitter can print. A hit in the cache skips these.
 */
public record PassList(List<Pass> launch, List<Pass> code) {
    /** Joins runs of passes into one list. */
    @SafeVarargs
    public static List<Pass> concat(List<Pass>... runs) {
        List<Pass> all = new ArrayList<>();
        for (List<Pass> run : runs) {
            all.addAll(run);
        }
        return List.copyOf(all);
    }
}

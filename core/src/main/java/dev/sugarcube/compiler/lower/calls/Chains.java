package dev.sugarcube.compiler.lower.calls;

import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.lower.calls.InlinedCalls.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Finds long chains of checks, or of any other exits. A compiler's time grows faster than their length. */
final class Chains {
    /** A chain of up to so many parts is left whole. */
    private static final int MAX_WHOLE = 4;

    private static final int EXITS_IN_RUN = 32;

    /** A link that will grow by so many statements fills a part as several others do. */
    private static final int HEAVY_GROWTH = 100;

    private static final int HEAVY_WEIGHT = 4;

    private Chains() {}

    /** The positions of the statements that end each part of the region but the last, if it is a long chain. */
    static List<Integer> ends(List<Stmt> region, int exitsInPart) {
        return ends(region, exitsInPart, _ -> 0);
    }

    private static List<Integer> ends(List<Stmt> region, int exitsInPart, ToIntFunction<Stmt> growth) {
        int most = MAX_WHOLE * exitsInPart;
        int[] exits = region.size() <= most
                ? new int[0]
                : IntStream.range(0, region.size() - 1)
                        .filter(i -> isLink(region.get(i), growth))
                        .toArray();
        List<Integer> ends = new ArrayList<>();
        for (int i = 0, weight = 0; exits.length > most && i < exits.length; i++) {
            weight += isHeavy(region.get(exits[i]), growth) ? HEAVY_WEIGHT : 1;
            if (weight >= exitsInPart) {
                ends.add(exits[i]);
                weight = 0;
            }
        }
        return ends;
    }

    private static boolean isHeavy(Stmt link, ToIntFunction<Stmt> growth) {
        return Regions.all(List.of(link), Stmt.class).stream().mapToInt(growth).sum() >= HEAVY_GROWTH;
    }

    private static boolean isLink(Stmt stmt, ToIntFunction<Stmt> growth) {
        return (!stmt.regions().isEmpty() && !Regions.exits(List.of(stmt)).isEmpty())
                || Regions.any(List.of(stmt), inner -> growth.applyAsInt(inner) > 0);
    }

    /**
     * The parts of the long chains. Those of an unrolled loop are alike, and so can be one function. A statement that a later pass
     * will enlarge is a link too.
     */
    static List<Run> runsIn(Kernel kernel, ToIntFunction<Stmt> growth) {
        List<Run> runs = new ArrayList<>();
        kernel.bodies().forEach(body -> addRuns(body, growth, runs));
        return runs;
    }

    private static void addRuns(List<Stmt> region, ToIntFunction<Stmt> growth, List<Run> runs) {
        int from = 0;
        for (int end : ends(region, EXITS_IN_RUN, growth)) {
            List<Stmt> part = region.subList(from, end + 1);
            Site site = Regions.all(part, Let.class).stream()
                    .map(Let::site)
                    .findFirst()
                    .orElse(Site.GENERATED);
            int start =
                    runs.isEmpty() ? 0 : runs.getLast().start() + runs.getLast().size();
            runs.add(new Run(part, site.ofOneCall(), start, Run.sizeOf(part, growth), true));
            from = end + 1;
        }
        for (Stmt stmt : region.subList(from, region.size())) {
            stmt.regions().forEach(inner -> addRuns(inner, growth, runs));
        }
    }
}

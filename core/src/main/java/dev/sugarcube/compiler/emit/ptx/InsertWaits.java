package dev.sugarcube.compiler.emit.ptx;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns each demand that the {@code wgmma} products on an array be complete into the weakest wait that ensures it.
 * Batches complete in order, and a wait says how many of the latest may still run. So a dataflow analysis tracks each
 * array's age: how many batches are sure to have begun since the last one that used it.
 */
final class InsertWaits {
    /** The most that a wait can leave running. */
    private static final int MAX_AGE = 7;

    /** Stands for the batches that had used an array when it was last retired. */
    private record Retired(Memory memory) {}

    /** The age of whatever may be unfinished, or null where control cannot reach. */
    private @Nullable Map<Object, Integer> ages = new HashMap<>();

    private final Map<Label, Map<Object, Integer>> atEnds = new HashMap<>();
    private final Map<Label, Map<Object, Integer>> atStarts = new HashMap<>();

    /** The shared arrays, in an order that is the same in every run. */
    private final List<Memory> tiles;

    private InsertWaits(Kernel kernel) {
        this.tiles = List.copyOf(
                kernel.localArrays().stream().filter(LocalArray::isShared).toList());
    }

    static Kernel apply(Kernel kernel) {
        if (!kernel.hasTileSteps()) {
            return kernel;
        }
        InsertWaits pass = new InsertWaits(kernel);
        List<Stmt> body = new ArrayList<>(pass.region(kernel.body()));
        if (pass.ages != null && !pass.ages.isEmpty()) {
            body.add(waitFor(0, List.of(), Site.GENERATED));
        }
        return kernel.withBody(body);
    }

    private List<Stmt> region(List<Stmt> region) {
        List<Stmt> result = new ArrayList<>();
        for (int i = 0; i < region.size(); i++) {
            Stmt stmt = region.get(i);
            TileStep demand = stmt.regions().isEmpty() ? null : commonDemand(region.subList(i, region.size()));
            if (demand != null) {
                result.addAll(step(demand, requireNonNull(ages)));
            }
            switch (stmt) {
                case TileStep step -> result.addAll(step(step, requireNonNull(ages)));
                case If branch -> result.add(branch(branch));
                case Block block -> {
                    result.add(Regions.map(block, this::region));
                    ages = atEnds.remove(block.label());
                }
                case Loop loop -> result.add(loop(loop));
                case Break jump -> result.add(jump(jump, jump.label(), atEnds));
                case Continue jump -> result.add(jump(jump, jump.label(), atStarts));
                default -> result.add(stmt);
            }
        }
        return result;
    }

    /**
     * The demand that a branch makes, if it makes no other and the same follows it. One wait then serves both. Given two, the
     * assembler lets no products overlap.
     */
    private static @Nullable TileStep commonDemand(List<Stmt> code) {
        List<TileStep> inside = Regions.all(code.subList(0, 1), TileStep.class);
        if (inside.isEmpty()) {
            return null;
        }
        TileStep next = code.stream()
                .skip(1)
                .flatMap(stmt -> Regions.all(List.of(stmt), TileStep.class).stream())
                .findFirst()
                .orElse(null);
        return next != null
                        && next.op() == TileOp.SETTLE
                        && inside.stream()
                                .allMatch(step -> step.op() == TileOp.SETTLE
                                        && step.memories().equals(next.memories()))
                ? next
                : null;
    }

    private Stmt jump(Stmt jump, Label label, Map<Label, Map<Object, Integer>> arrivals) {
        arrivals.merge(label, requireNonNull(ages), InsertWaits::merge);
        ages = null;
        return jump;
    }

    private Stmt branch(If branch) {
        Map<Object, Integer> before = new HashMap<>(requireNonNull(ages));
        List<Stmt> then = region(branch.then());
        Map<Object, Integer> afterThen = ages;
        ages = before;
        List<Stmt> otherwise = region(branch.otherwise());
        ages = afterThen == null ? ages : ages == null ? afterThen : merge(afterThen, ages);
        return new If(branch.test(), then, otherwise);
    }

    private Stmt loop(Loop loop) {
        Map<Object, Integer> atTop = requireNonNull(ages);
        while (true) {
            ages = new HashMap<>(atTop);
            Stmt resolved = Regions.map(loop, this::region);
            Map<Object, Integer> again =
                    merge(atTop, Objects.requireNonNullElse(atStarts.remove(loop.label()), Map.of()));
            again = ages == null ? again : merge(again, ages);
            if (again.equals(atTop)) {
                ages = atEnds.remove(loop.label());
                return resolved;
            }
            atTop = again;
        }
    }

    private static Map<Object, Integer> merge(Map<Object, Integer> first, Map<Object, Integer> second) {
        Map<Object, Integer> youngest = new HashMap<>(first);
        second.forEach((key, age) -> youngest.merge(key, age, Math::min));
        return youngest;
    }

    private List<Stmt> step(TileStep step, Map<Object, Integer> ages) {
        switch (step.op()) {
            case MULTIPLY_IN_WARPGROUP -> step.memories().forEach(memory -> ages.put(memory, -1));
            case END_BATCH -> ages.replaceAll((_, age) -> Math.min(age + 1, MAX_AGE));
            case SETTLE -> {
                return await(step.array(0), ages, step.site());
            }
            case RETIRE -> {
                Retired earlier = new Retired(step.array(0));
                List<Stmt> wait = await(earlier, ages, step.site());
                Integer age = ages.get(step.array(0));
                if (age != null) {
                    ages.put(earlier, age);
                }
                return wait;
            }
            default -> {}
        }
        return List.of(step);
    }

    private List<Stmt> await(Object key, Map<Object, Integer> ages, Site site) {
        Integer age = ages.get(key);
        if (age == null) {
            return List.of();
        }
        List<Memory> ended = tiles.stream()
                .filter(tile -> ages.getOrDefault(tile, -1) >= age)
                .toList();
        ages.values().removeIf(other -> other >= age);
        return List.of(waitFor(age, ended, site));
    }

    private static Stmt waitFor(int running, List<Memory> ended, Site site) {
        return new TileStep(TileOp.AWAIT_BATCHES, List.of(), ended, List.of(Constant.of(running)), site);
    }
}

package dev.sugarcube.compiler.emit.ptx;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives up a stage as soon as its last product is complete, so that a producer can fill it while the items work on the result.
 * Each wait names the arrays whose batches it ends, and a liveness analysis tells which of their tiles are not used again.
 */
final class ReleaseEarly {
    /** For the array of a ring's stages, that ring. */
    private final Map<Memory, Memory> rings = new HashMap<>();

    /** The rings whose latest tile may be read after the statement at hand, and after a jump to each label. */
    private Set<Memory> live = new HashSet<>();

    private final Map<Label, Set<Memory>> atEnds = new HashMap<>();
    private final Map<Label, Set<Memory>> atStarts = new HashMap<>();

    private final Set<Memory> inBatches = new HashSet<>();

    private ReleaseEarly() {}

    static Kernel apply(Kernel kernel) {
        ReleaseEarly pass = new ReleaseEarly();
        for (TileStep step : Regions.all(kernel.body(), TileStep.class)) {
            if (step.op() == TileOp.COPY_TENSOR) {
                pass.rings.put(step.array(0), step.array(1));
            } else if (step.op() == TileOp.MULTIPLY_IN_WARPGROUP) {
                pass.inBatches.addAll(step.memories());
            }
        }
        return pass.rings.isEmpty() ? kernel : kernel.withBody(pass.region(kernel.body()));
    }

    private List<Stmt> region(List<Stmt> region) {
        List<Stmt> result = new ArrayList<>();
        for (Stmt stmt : region.reversed()) {
            if (stmt instanceof TileStep wait && endsReads(wait)) {
                wait.memories().stream()
                        .map(rings::get)
                        .filter(ring -> ring != null && !live.contains(ring))
                        .forEach(ring -> result.add(new TileStep(
                                TileOp.RELEASE, List.of(), List.of(ring), List.of(Constant.of(0)), wait.site())));
            }
            result.add(before(stmt));
        }
        return List.copyOf(result.reversed());
    }

    /** A warp loads squares as one, so that too ends its reads of an array that no batch uses. */
    private boolean endsReads(TileStep step) {
        return step.op() == TileOp.AWAIT_BATCHES
                || (step.op() == TileOp.LOAD_SQUARES && !inBatches.contains(step.array(1)));
    }

    /** Moves to the place before a statement. */
    private Stmt before(Stmt stmt) {
        switch (stmt) {
            case If(var test, var then, var otherwise) -> {
                Set<Memory> after = new HashSet<>(live);
                List<Stmt> second = region(otherwise);
                Set<Memory> inSecond = live;
                live = after;
                List<Stmt> first = region(then);
                live.addAll(inSecond);
                return new If(test, first, second);
            }
            case Block block -> {
                atEnds.put(block.label(), Set.copyOf(live));
                return Regions.map(block, this::region);
            }
            case Loop loop -> {
                return loop(loop);
            }
            case Break jump -> live = new HashSet<>(requireNonNull(atEnds.get(jump.label())));
            case Continue jump -> live = new HashSet<>(requireNonNull(atStarts.get(jump.label())));
            case Stmt.Invoke call -> call.callee().inputs().forEach(this::reads);
            case TileStep step -> {
                switch (step.op()) {
                    case OPEN, AWAIT -> live.remove(step.array(0));
                    case COPY_TENSOR, AWAIT_BATCHES, ADDRESS_OF -> {}
                    default -> step.memories().forEach(this::reads);
                }
            }
            default -> {
                Access access = Access.of(stmt);
                if (access != null) {
                    reads(access.memory());
                }
            }
        }
        return stmt;
    }

    private Stmt loop(Loop loop) {
        atEnds.put(loop.label(), Set.copyOf(live));
        Set<Memory> atTop = Set.of();
        while (true) {
            atStarts.put(loop.label(), atTop);
            live = new HashSet<>(atTop);
            Stmt resolved = Regions.map(loop, this::region);
            if (atTop.containsAll(live)) {
                return resolved;
            }
            atTop = Set.copyOf(live);
        }
    }

    private void reads(Object memory) {
        Memory ring = rings.get(memory);
        if (ring != null) {
            live.add(ring);
        }
    }
}

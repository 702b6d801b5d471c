package dev.sugarcube.compiler.emit.ptx;

import static dev.sugarcube.compiler.emit.ptx.Producers.WARPGROUP;
import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives a block's threads their code and their side of each ring. The items come first, and then any {@link Producers}. */
final class PtxRoles {
    private static final int WARP = 32;

    /** Barrier 0 is the items'. The next is the whole block's, and then each warpgroup has one for its turns. */
    private static final int BLOCK_BARRIER = 1;

    private static final int FIRST_TURN_BARRIER = 2;

    private final PtxModule module;
    private final PtxAddresses addresses;
    private final Kernel kernel;
    private final Producers producers;
    private final int items;
    private final Map<LocalArray, PtxRing> rings = new LinkedHashMap<>();
    private @Nullable PtxCluster cluster;

    /** The barriers at which this warpgroup and the next wait for their turns at the units, if they take turns. */
    private List<String> turns = List.of();

    PtxRoles(PtxModule module, PtxAddresses addresses, Kernel kernel, Producers producers) {
        this.module = module;
        this.addresses = addresses;
        this.kernel = kernel;
        this.producers = producers;
        this.items = kernel.shape().groupSize();
    }

    /** Those of the items. */
    private int warps() {
        return items / WARP;
    }

    /** The side of a step's ring that belongs to the code at hand. */
    PtxRing ringOf(TileStep step) {
        return requireNonNull(rings.get(Rings.of(step)));
    }

    /** Appends a group's code, given what appends a region. */
    void append(@Nullable PtxCluster pair, Consumer<List<Stmt>> code) {
        cluster = pair;
        if (!producers.exist()) {
            run(kernel.body(), this::itemsSideOf, code);
            return;
        }
        module.inFirstThread(() -> {
            Rings.withTensorCopies(kernel)
                    .forEach(ring -> ProducedRing.initialize(stagesOf(ring), warps(), clusterOf(ring)));
            module.add("fence.proxy.async.shared::cta");
            if (cluster != null) {
                module.add("fence.mbarrier_init.release.cluster");
            }
        });
        module.add("bar.sync", Integer.toString(BLOCK_BARRIER));
        if (cluster != null) {
            cluster.barrier();
        }
        // After a shuffle, the assembler knows that the branches on this do not divide a warp.
        String own = module.op(Type.I32, "shr.u32", module.op(Type.I32, "mov.u32", "%tid.x"), "5");
        String warp = module.op(Type.I32, "shfl.sync.idx.b32", own, "0", "31", "-1");
        String producing = module.newName("$L");
        module.jumpIf(producing, "ge", warp, Integer.toString(warps()));
        consume(warp, code);
        module.add("ret");
        module.place(producing);
        produce(warp, code);
    }

    private void consume(String warp, Consumer<List<Stmt>> code) {
        int warpgroups = items / WARPGROUP;
        if (warpgroups > 1) {
            module.add("setmaxnreg.inc.sync.aligned.u32", Integer.toString(Producers.itemsRegisters(kernel)));
        }
        String warpgroup = module.op(Type.I32, "shr.u32", warp, "2");
        if (warpgroups > 1
                && Regions.any(kernel.body(), stmt -> stmt instanceof TileStep step && step.op() == TileOp.TAKE_TURN)) {
            String isLast = module.op(Type.BOOL, "setp.eq.s32", warpgroup, Integer.toString(warpgroups - 1));
            String own = module.op(Type.I32, "add.s32", warpgroup, Integer.toString(FIRST_TURN_BARRIER));
            String next = module.op(Type.I32, "add.s32", own, "1");
            turns = List.of(own, module.op(Type.I32, "selp.s32", Integer.toString(FIRST_TURN_BARRIER), next, isLast));
            onlyIn(warpgroup, warpgroups - 1, this::passTurn);
        }
        run(kernel.body(), this::itemsSideOf, code);
        if (!turns.isEmpty()) {
            onlyIn(warpgroup, 0, this::takeTurn);
        }
    }

    private void produce(String warp, Consumer<List<Stmt>> code) {
        if (items > WARPGROUP) {
            module.add("setmaxnreg.dec.sync.aligned.u32", Integer.toString(Producers.ownRegisters(kernel)));
        }
        for (int i = 0; i < producers.programs().size(); i++) {
            List<Stmt> program = producers.programs().get(i);
            onlyIn(
                    warp,
                    warps() + i,
                    () -> module.inOneLane(
                            () -> run(program, ring -> new ProducedRing(stagesOf(ring), clusterOf(ring)), code)));
        }
    }

    private void onlyIn(String place, int wanted, Runnable code) {
        String done = module.newName("$L");
        module.jumpIf(done, "ne", place, Integer.toString(wanted));
        code.run();
        module.place(done);
    }

    private void run(List<Stmt> program, Function<LocalArray, PtxRing> side, Consumer<List<Stmt>> code) {
        rings.clear();
        Rings.allIn(kernel.withBody(program)).forEach(ring -> rings.put(ring, side.apply(ring)));
        code.accept(program);
        rings.values().forEach(PtxRing::close);
    }

    /** Both barriers order all memory among the items that meet. */
    void barrier(Scope scope) {
        module.add(scope == Scope.GROUP ? "bar.sync 0" + (producers.exist() ? ", " + items : "") : "bar.warp.sync -1");
    }

    void takeTurn() {
        if (!turns.isEmpty()) {
            module.pinned(() -> module.add("bar.sync", turns.getFirst(), Integer.toString(2 * WARPGROUP)));
        }
    }

    void passTurn() {
        if (!turns.isEmpty()) {
            module.add("bar.arrive", turns.getLast(), Integer.toString(2 * WARPGROUP));
        }
    }

    private PtxRing itemsSideOf(LocalArray ring) {
        return producers.exist() && Rings.withTensorCopies(kernel).contains(ring)
                ? new ConsumedRing(stagesOf(ring), mostHeld(ring), clusterOf(ring))
                : new SelfFilledRing(stagesOf(ring), warps(), () -> barrier(Scope.GROUP));
    }

    private int mostHeld(LocalArray ring) {
        return 1
                + Regions.all(kernel.body(), TileStep.class).stream()
                        .filter(step -> step.op() == TileOp.RELEASE && Rings.of(step) == ring)
                        .mapToInt(step -> step.known(0))
                        .max()
                        .orElse(0);
    }

    private @Nullable PtxCluster clusterOf(LocalArray ring) {
        return producers.multicast().contains(ring) ? cluster : null;
    }

    private PtxStages stagesOf(LocalArray ring) {
        boolean isHopper = kernel.shape().matrixUnits().kind() == MatrixUnits.Kind.WARPGROUP;
        return new PtxStages(module, addresses.base(ring), PtxStages.countIn(ring), isHopper);
    }
}

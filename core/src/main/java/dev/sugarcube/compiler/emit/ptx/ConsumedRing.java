package dev.sugarcube.compiler.emit.ptx;

import static dev.sugarcube.compiler.emit.ptx.PtxStages.FULL;
import static dev.sugarcube.compiler.emit.ptx.PtxStages.LEFT;
import static dev.sugarcube.compiler.emit.ptx.PtxStages.at;

import dev.sugarcube.compiler.ir.Type;
import org.jspecify.annotations.Nullable;

/**
 * The items' side of a {@link ProducedRing}. Each warp arrives at a stage's second barrier when it has left the stage. The turns
 * run on when the ring is opened again, so the copies for a loop's next iteration overlap the end of this one.
 */
final class ConsumedRing implements PtxRing {
    private final PtxModule module;
    private final PtxStages stages;
    private final int mostHeld;

    /** Whether this lane arrives for its warp, and the address of the ring at which it does. */
    private final String arrives;

    private final String target;
    private final boolean isMulticast;

    /** How many fillings the producer is due to begin by now that were not awaited, and how many stages are in use. */
    private final String pending;

    private final String held;
    private final String toAwait;
    private final String parity;
    private final String toRelease;

    /**
     * Appends what must come before any use.
     *
     * @param cluster null without multicast
     */
    ConsumedRing(PtxStages stages, int mostHeld, @Nullable PtxCluster cluster) {
        this.module = stages.module();
        this.stages = stages;
        this.mostHeld = mostHeld;
        this.isMulticast = cluster != null;
        String lane = module.op(Type.I32, "and.b32", module.op(Type.I32, "mov.u32", "%tid.x"), "31");
        this.arrives = module.op(Type.BOOL, "setp.lt.u32", lane, cluster == null ? "1" : cluster.members());
        this.target = cluster == null
                ? stages.base()
                : module.op(
                        Type.I32, "mapa.shared::cluster.u32", stages.base(), module.op(Type.I32, "and.b32", lane, "1"));
        this.pending = stages.counter();
        this.held = stages.counter();
        this.toAwait = stages.counter();
        this.parity = stages.counter();
        this.toRelease = stages.counter();
    }

    @Override
    public String open(int arrivals) {
        close();
        return stages.indexAt(toAwait);
    }

    @Override
    public void close() {
        // Other lanes may still read a tile that was loaded alone.
        module.add("bar.warp.sync", "-1");
        release(0);
        module.whilePositive(pending, () -> {
            await();
            // No lane may still wait for a phase when the next can begin.
            module.add("bar.warp.sync", "-1");
            releaseOldest(0);
        });
    }

    @Override
    public void fill(int boxes, int bytes, Copies copies) {
        module.add("add.s32", pending, pending, "1");
    }

    @Override
    public void await() {
        stages.await(toAwait, FULL, parity);
        module.add("sub.s32", pending, pending, "1");
        module.add("add.s32", held, held, "1");
    }

    @Override
    public void release(int kept) {
        for (int most = mostHeld; most > kept; most--) {
            releaseOldest(kept);
        }
    }

    /** Has no branch, so that the assembler can move arithmetic across it. */
    private void releaseOldest(int kept) {
        String isDue = module.op(Type.BOOL, "setp.gt.s32", held, Integer.toString(kept));
        module.add(
                "@" + module.op(Type.BOOL, "and.pred", isDue, arrives) + " mbarrier.arrive.shared"
                        + (isMulticast ? "::cluster" : "") + ".b64",
                "_",
                at(module.op(Type.I32, "add.s32", target, toRelease), LEFT));
        module.add("selp.s32", toRelease, stages.after(toRelease), toRelease, isDue);
        module.add("@" + isDue + " sub.s32", held, held, "1");
    }
}

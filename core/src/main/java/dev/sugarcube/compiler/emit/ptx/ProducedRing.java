package dev.sugarcube.compiler.emit.ptx;

import static dev.sugarcube.compiler.emit.ptx.PtxStages.FULL;
import static dev.sugarcube.compiler.emit.ptx.PtxStages.LEFT;
import static dev.sugarcube.compiler.emit.ptx.PtxStages.at;

import dev.sugarcube.compiler.ir.Type;
import org.jspecify.annotations.Nullable;

/** A ring as its producer sees it, which fills each stage as soon as all warps that use it have left it. */
final class ProducedRing implements PtxRing {
    private final PtxModule module;
    private final PtxStages stages;
    private final @Nullable PtxCluster cluster;
    private final String toFill;
    private final String parity;

    /** With multicast, the groups take turns at the boxes. This is zero when the next is this group's. */
    private final String turn;

    /**
     * Appends what must come before any use.
     *
     * @param cluster null without multicast
     */
    ProducedRing(PtxStages stages, @Nullable PtxCluster cluster) {
        this.module = stages.module();
        this.stages = stages;
        this.cluster = cluster;
        this.toFill = stages.counter();
        // The phase before a barrier's first counts as complete.
        this.parity = module.op(Type.I32, "mov.s32", "1");
        this.turn = module.op(Type.I32, "mov.u32", cluster == null ? "0" : "%cluster_ctarank");
    }

    /** Appends the code by which one thread sets up the barriers. */
    static void initialize(PtxStages stages, int warps, @Nullable PtxCluster cluster) {
        PtxModule module = stages.module();
        String leavers =
                module.op(Type.I32, "mul.lo.u32", cluster == null ? "1" : cluster.members(), Integer.toString(warps));
        for (int stage = 0; stage < stages.count(); stage++) {
            module.add("mbarrier.init.shared.b64", stages.at(stage, FULL), "1");
            module.add("mbarrier.init.shared.b64", stages.at(stage, LEFT), leavers);
        }
    }

    @Override
    public String open(int arrivals) {
        return stages.indexAt(toFill);
    }

    @Override
    public void fill(int boxes, int bytes, Copies copies) {
        String barrier = at(stages.await(toFill, LEFT, parity), FULL);
        module.add("mbarrier.arrive.expect_tx.shared.b64", "_", barrier, Integer.toString(bytes));
        for (int box = 0; box < boxes; box++) {
            if (cluster == null) {
                copies.append(box, barrier, null);
            } else {
                String done = module.newName("$L");
                module.jumpIf(done, "ne", turn, "0");
                copies.append(box, barrier, cluster.mask());
                module.place(done);
                module.add("xor.b32", turn, turn, module.op(Type.I32, "sub.s32", cluster.members(), "1"));
            }
        }
    }

    /** The block must last as long as the other one's warps may arrive at its barriers. */
    @Override
    public void close() {
        for (int stage = 0; cluster != null && stage < stages.count(); stage++) {
            stages.await(toFill, LEFT, parity);
        }
    }
}

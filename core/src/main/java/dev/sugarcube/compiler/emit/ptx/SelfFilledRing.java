package dev.sugarcube.compiler.emit.ptx;

import static dev.sugarcube.compiler.emit.ptx.PtxStages.FULL;
import static dev.sugarcube.compiler.emit.ptx.PtxStages.LEFT;
import static dev.sugarcube.compiler.emit.ptx.PtxStages.at;

import dev.sugarcube.compiler.ir.Type;
import java.util.List;

/** A ring that the items fill themselves. Each stage has a count of the warps that have left it. */
final class SelfFilledRing implements PtxRing {
    private final PtxModule module;
    private final PtxStages stages;
    private final int warps;
    private final Runnable barrier;

    /** How many fillings have begun and were not awaited, or -1 while the ring is closed. */
    private final String pending;

    /** The offsets of the stages whose turn it is, and the parity of the phase to await. */
    private final String toFill;

    private final String toAwait;
    private final String parity;

    /** Appends what must come before any use. It is given what appends a barrier of the group. */
    SelfFilledRing(PtxStages stages, int warps, Runnable barrier) {
        this.module = stages.module();
        this.stages = stages;
        this.warps = warps;
        this.barrier = barrier;
        this.pending = module.op(Type.I32, "mov.s32", "-1");
        this.toFill = stages.counter();
        this.toAwait = stages.counter();
        this.parity = stages.counter();
    }

    @Override
    public String open(int arrivals) {
        close();
        module.inFirstThread(() -> {
            for (int stage = 0; stage < stages.count(); stage++) {
                module.add("mbarrier.init.shared.b64", stages.at(stage, FULL), Integer.toString(arrivals));
                module.add("st.shared.u32", stages.at(stage, LEFT), "0");
            }
        });
        if (stages.isHopper()) {
            module.add("fence.proxy.async.shared::cta");
        }
        barrier.run();
        List.of(pending, toFill, toAwait, parity).forEach(counter -> module.add("mov.s32", counter, "0"));
        return stages.counter();
    }

    /** Also waits for the other items. */
    @Override
    public void close() {
        String closed = module.newName("$L");
        module.jumpIf(closed, "eq", pending, "-1");
        module.whilePositive(pending, this::await);
        barrier.run();
        module.inFirstThread(() -> {
            for (int stage = 0; stage < stages.count(); stage++) {
                module.add("mbarrier.inval.shared.b64", stages.at(stage, FULL));
            }
        });
        module.add("mov.s32", pending, "-1");
        module.place(closed);
    }

    @Override
    public void arrive() {
        module.add("cp.async.mbarrier.arrive.noinc.shared.b64", at(begin(), FULL));
    }

    /** The last warp to come here starts the copies. */
    @Override
    public void fill(int boxes, int bytes, Copies copies) {
        String stage = begin();
        module.inOneLane(() -> {
            String done = module.newName("$L");
            String last = Integer.toString(warps - 1);
            module.jumpIf(
                    done, "ne", module.op(Type.I32, "atom.relaxed.cta.shared.inc.u32", at(stage, LEFT), last), last);
            module.add("mbarrier.arrive.expect_tx.shared.b64", "_", at(stage, FULL), Integer.toString(bytes));
            for (int box = 0; box < boxes; box++) {
                copies.append(box, at(stage, FULL), null);
            }
            module.place(done);
        });
    }

    @Override
    public void await() {
        stages.await(toAwait, FULL, parity);
        module.add("sub.s32", pending, pending, "1");
    }

    private String begin() {
        module.add("add.s32", pending, pending, "1");
        return stages.take(toFill);
    }
}

package dev.sugarcube.compiler.emit.ptx;

import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import java.util.List;
import java.util.function.Consumer;

/**
 * A ring of stages that asynchronous copies fill. Each stage has 16 bytes of shared memory: an {@code mbarrier} whose
 * phases are its fillings, and a count of the warps that have left it. Every item counts the turns in its own registers.
 */
final class PtxRing {
    private static final int STAGE_BYTES = 16;
    private static final int COUNT_OFFSET = 8;
    private static final int WARP = 32;

    private final PtxModule module;
    private final String base;
    private final int stages;
    private final int groupSize;
    private final boolean isHopper;

    /** How many fillings have begun and were not awaited, or -1 while the ring is closed. */
    private final String pending;

    /** The offsets of the stages whose turn it is, and the parity of the phase to await. */
    private final String toFill;

    private final String toAwait;
    private final String parity;

    /** Appends what must come before any use. */
    PtxRing(PtxModule module, String base, LocalArray state, Shape shape) {
        this.module = module;
        this.base = base;
        this.stages = state.length() * Integer.BYTES / STAGE_BYTES;
        this.groupSize = shape.groupSize();
        this.isHopper = shape.matrixUnits().kind() == MatrixUnits.Kind.WARPGROUP;
        this.pending = module.op(Type.I32, "mov.s32", "-1");
        this.toFill = module.op(Type.I32, "mov.s32", "0");
        this.toAwait = module.op(Type.I32, "mov.s32", "0");
        this.parity = module.op(Type.I32, "mov.s32", "0");
    }

    void open(int arrivals) {
        close();
        inFirstItem(() -> {
            for (int stage = 0; stage < stages; stage++) {
                module.add("mbarrier.init.shared.b64", at(base, stage * STAGE_BYTES), Integer.toString(arrivals));
                module.add("st.shared.u32", at(base, stage * STAGE_BYTES + COUNT_OFFSET), "0");
            }
        });
        if (isHopper) {
            module.add("fence.proxy.async.shared::cta");
        }
        module.add("bar.sync", "0");
        List.of(pending, toFill, toAwait, parity).forEach(counter -> module.add("mov.s32", counter, "0"));
    }

    /** Waits for the copies in flight, which must not outlive their group's memory, and for the other items. */
    void close() {
        String closed = module.newName("$L");
        String again = module.newName("$L");
        String drained = module.newName("$L");
        jumpIf(closed, "eq", pending, "-1");
        module.place(again);
        jumpIf(drained, "eq", pending, "0");
        await();
        module.add("bra", again);
        module.place(drained);
        module.add("bar.sync", "0");
        inFirstItem(() -> {
            for (int stage = 0; stage < stages; stage++) {
                module.add("mbarrier.inval.shared.b64", at(base, stage * STAGE_BYTES));
            }
        });
        module.add("mov.s32", pending, "-1");
        module.place(closed);
    }

    /** Counts the item's {@code cp.async} so far towards the next filling. */
    void arrive() {
        module.add("cp.async.mbarrier.arrive.noinc.shared.b64", at(begin(), 0));
    }

    /** Lets the last warp to come here start the next filling, with copies that take the barrier's operand. */
    void fillWhenLeft(int bytes, Consumer<String> copies) {
        String stage = begin();
        String done = module.newName("$L");
        String isElected = module.register(Type.BOOL);
        module.add("elect.sync _|" + isElected + ",", "0xFFFFFFFF");
        module.add("@!" + isElected + " bra", done);
        String last = Integer.toString(groupSize / WARP - 1);
        jumpIf(done, "ne", module.op(Type.I32, "atom.relaxed.cta.shared.inc.u32", at(stage, COUNT_OFFSET), last), last);
        module.add("mbarrier.arrive.expect_tx.shared.b64", "_", at(stage, 0), Integer.toString(bytes));
        copies.accept(at(stage, 0));
        module.place(done);
    }

    void await() {
        String stage = take(toAwait);
        String again = module.newName("$L");
        module.place(again);
        String test = "mbarrier." + (isHopper ? "try" : "test") + "_wait.parity.shared.b64";
        module.add("@!" + module.op(Type.BOOL, test, at(stage, 0), parity) + " bra", again);
        module.add("@" + module.op(Type.BOOL, "setp.eq.s32", toAwait, "0") + " xor.b32", parity, parity, "1");
        module.add("sub.s32", pending, pending, "1");
    }

    private String begin() {
        module.add("add.s32", pending, pending, "1");
        return take(toFill);
    }

    /** The address of the stage whose turn it is by an offset, which moves on. */
    private String take(String offset) {
        String stage = module.op(Type.I32, "add.s32", base, offset);
        String next = module.op(Type.I32, "add.s32", offset, Integer.toString(STAGE_BYTES));
        String wraps = module.op(Type.BOOL, "setp.eq.s32", next, Integer.toString(stages * STAGE_BYTES));
        module.add("selp.s32", offset, "0", next, wraps);
        return stage;
    }

    private void inFirstItem(Runnable code) {
        String done = module.newName("$L");
        jumpIf(done, "ne", module.op(Type.I32, "mov.u32", "%tid.x"), "0");
        code.run();
        module.place(done);
    }

    private void jumpIf(String label, String relation, String left, String right) {
        module.add("@" + module.op(Type.BOOL, "setp." + relation + ".s32", left, right) + " bra", label);
    }

    private static String at(String address, int offset) {
        return "[" + address + "+" + offset + "]";
    }
}

package dev.sugarcube.compiler.emit.ptx;

import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Type;

/**
 * The state of a ring's stages in shared memory. Each has 16 bytes: an {@code mbarrier} whose phases are its fillings, and then
 * what tells when the items have left it.
 */
record PtxStages(PtxModule module, String base, int count, boolean isHopper) {
    static final int BYTES = 16;
    static final int FULL = 0;
    static final int LEFT = 8;

    static int countIn(LocalArray state) {
        return state.length() * Integer.BYTES / BYTES;
    }

    static String at(String stage, int part) {
        return "[" + stage + "+" + part + "]";
    }

    String at(int stage, int part) {
        return at(base, stage * BYTES + part);
    }

    /** A register that starts at zero. */
    String counter() {
        return module.op(Type.I32, "mov.s32", "0");
    }

    /** The address of the stage whose turn it is by an offset, which moves on. */
    String take(String offset) {
        String stage = module.op(Type.I32, "add.s32", base, offset);
        module.add("mov.s32", offset, after(offset));
        return stage;
    }

    String after(String offset) {
        String next = module.op(Type.I32, "add.s32", offset, Integer.toString(BYTES));
        String wraps = module.op(Type.BOOL, "setp.eq.s32", next, Integer.toString(count * BYTES));
        return module.op(Type.I32, "selp.s32", "0", next, wraps);
    }

    /** {@linkplain #take Takes} a stage once one of its barriers has completed a phase, whose parity changes with each round. */
    String await(String offset, int part, String parity) {
        String stage = take(offset);
        String again = module.newName("$L");
        module.place(again);
        String test = "mbarrier." + (isHopper ? "try" : "test") + "_wait.parity.shared.b64";
        module.add("@!" + module.op(Type.BOOL, test, at(stage, part), parity) + " bra", again);
        module.add("@" + module.op(Type.BOOL, "setp.eq.s32", offset, "0") + " xor.b32", parity, parity, "1");
        return stage;
    }

    /** The number of the stage at an offset. */
    String indexAt(String offset) {
        return module.op(Type.I32, "shr.u32", offset, Integer.toString(Integer.numberOfTrailingZeros(BYTES)));
    }
}

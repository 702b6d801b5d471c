package dev.sugarcube.compiler.emit.ptx;

import dev.sugarcube.compiler.ir.Type;

/**
 * Two blocks that are neighbours along x. An odd count of groups is rounded up: the spare block leaves at once, and the last
 * group is its cluster's only member.
 *
 * @param members the register with their number
 * @param mask the register of 16 bits with one for each
 */
record PtxCluster(PtxModule module, String members, String mask) {
    /** Appends a block's first code, given the register with the count of groups along x. */
    static PtxCluster enter(PtxModule module, String count) {
        String place = module.op(Type.I32, "mov.u32", "%ctaid.x");
        module.add("@" + module.op(Type.BOOL, "setp.ge.u32", place, count) + " ret");
        String isWhole = module.op(Type.BOOL, "setp.lt.u32", module.op(Type.I32, "or.b32", place, "1"), count);
        return new PtxCluster(
                module,
                module.op(Type.I32, "selp.u32", "2", "1", isWhole),
                module.lowHalf(module.op(Type.I32, "selp.u32", "3", "1", isWhole)));
    }

    /** Waits for all threads of both blocks, and orders only what a fence has released. */
    void barrier() {
        String done = module.newName("$L");
        module.jumpIf(done, "eq", members, "1");
        module.add("barrier.cluster.arrive.relaxed");
        module.add("barrier.cluster.wait");
        module.place(done);
    }
}

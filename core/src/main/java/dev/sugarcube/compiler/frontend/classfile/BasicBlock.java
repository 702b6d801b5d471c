package dev.sugarcube.compiler.frontend.classfile;

import java.lang.classfile.Instruction;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** A straight-line sequence of instructions with one entry. It ends in a jump, or falls through to its successor. */
public final class BasicBlock {
    public final List<Instruction> instructions = new ArrayList<>();

    /** The number of the first instruction in the method's {@link Bytecode}. */
    public final int start;

    /** Whether the innermost loop around this block is to be unrolled. */
    boolean asksToUnroll;

    /** For a conditional branch the target, then the next block; for a switch the default, then each case. */
    public final List<BasicBlock> successors = new ArrayList<>();

    /** One entry for each edge from a reachable block. */
    final List<BasicBlock> predecessors = new ArrayList<>();

    /** The position in reverse postorder, or -1 if the block is unreachable. */
    public int order = -1;

    /** The instructions that an exception handler covers. */
    public final BitSet handled = new BitSet();

    /** Whether every path from here ends in a {@code throw}. */
    public boolean onlyThrows;

    public final BitSet liveLocals = new BitSet();

    BasicBlock(int start) {
        this.start = start;
    }

    public Instruction last() {
        return instructions.getLast();
    }
}

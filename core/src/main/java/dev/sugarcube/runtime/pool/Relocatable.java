package dev.sugarcube.runtime.pool;

/** The occupant of a block, which a relocation can move to another block. */
public interface Relocatable {
    /** Whether nothing but the occupant itself knows where the block is. */
    boolean canMove();

    /** Whether the block is given back as soon as the queued work is done, so that moving it would be wasted. */
    boolean isAwaitingRelease();

    void moveTo(Block block);
}

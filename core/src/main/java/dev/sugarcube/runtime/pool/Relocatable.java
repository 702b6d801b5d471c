package dev.sugarcube.runtime.pool;

/** What lives in a block, and can be told that its bytes now lie in another. */
public interface Relocatable {
    /** Whether nothing but the occupant itself knows where the block is. */
    boolean canMove();

    /** Whether the block is given back as soon as the queued work is done, so that moving it would be wasted. */
    boolean isLeaving();

    void moveTo(Block block);
}

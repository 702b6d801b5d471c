package dev.sugarcube.runtime.memory;

/** What lives in a block, and can be told that its bytes now lie in another. */
public interface Tenant {
    /** Whether nothing but the tenant itself knows where the block is. */
    boolean canMove();

    /** Whether the block is given back as soon as the queued work is done, so that moving it would be wasted. */
    boolean isLeaving();

    void moveTo(Block block);
}

package dev.sugarcube;

/** One item of a {@linkplain Launcher#launch launch on a grid}. It exists only inside the kernel, and costs nothing. */
public final class Item {
    // The front end makes instances itself, and fills the fields in this order.
    private final int globalIndex;
    private final int groupSize;

    Item(int globalIndex, int groupSize) {
        this.globalIndex = globalIndex;
        this.groupSize = groupSize;
    }

    /** The position among all items: {@code groupIndex() * groupSize() + localIndex()}. */
    public int globalIndex() {
        return globalIndex;
    }

    /** The position within the group, from zero. */
    public int localIndex() {
        return globalIndex % groupSize;
    }

    /** The group's position among all groups, from zero. */
    public int groupIndex() {
        return globalIndex / groupSize;
    }

    /** The number of items in each group, which is a constant to the compiler. */
    public int groupSize() {
        return groupSize;
    }
}

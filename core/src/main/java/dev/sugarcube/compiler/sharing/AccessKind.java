package dev.sugarcube.compiler.sharing;

/** What an access does to its element, which decides whether it may meet an access of another item. */
public enum AccessKind {
    READ,
    /** A read of what a group has worked out in a shared array, which no write may meet. See {@link ResultReads}. */
    RESULT_READ,
    STORE,
    /** A store that all items may well make with one value, as in a breadth-first search. See {@link FlagStores}. */
    FLAG_STORE,
    /** A store of a minimum or a maximum that is no update. See {@link BoundStores}. */
    BOUND_STORE,
    /** A store of a record, which takes several stores. Two items could each leave a part. See {@link RecordStores}. */
    RECORD_STORE,
    /** This and the next five are updates. Subtracting is adding. */
    ADD,
    AND,
    OR,
    XOR,
    MIN,
    MAX,
    /** A call of {@code Atomics}, which says that a race is meant. */
    ATOMIC,
    /** {@code Atomics.add} on a shared array. Barriers must part a group's sum from its reset and from its use. */
    SHARED_ATOMIC_ADD,
    /** Likewise for a minimum, a maximum or a bitwise operation, which an item may still look at as it goes. */
    SHARED_ATOMIC_MERGE;

    /** What follows if two items access one element, and no barrier stands between them. */
    public enum Meeting {
        HARMLESS,
        /** Harmless if all of the launch's flag stores and bound stores to that memory have the same bits. */
        HARMLESS_IF_ONE_VALUE,
        RACE
    }

    public boolean isRead() {
        return this == READ || this == RESULT_READ;
    }

    public boolean isStore() {
        return this == STORE || this == FLAG_STORE || this == BOUND_STORE || this == RECORD_STORE;
    }

    public boolean isUpdate() {
        return compareTo(ADD) >= 0 && compareTo(MAX) <= 0;
    }

    /** Whether this is an update that the other kind of access could come between. */
    boolean needsAtomicBeside(AccessKind other) {
        return isUpdate() && !other.isRead();
    }

    /** The same in either order. */
    public Meeting meeting(AccessKind other) {
        if (compareTo(other) > 0) {
            return other.meeting(this);
        }
        if ((this == READ && other == FLAG_STORE) || (this == BOUND_STORE && other == BOUND_STORE)) {
            return Meeting.HARMLESS_IF_ONE_VALUE;
        }
        boolean isHarmless = switch (other) {
            case READ, RESULT_READ, ATOMIC -> true;
            case STORE, FLAG_STORE -> isStore();
            case BOUND_STORE -> this != RESULT_READ;
            case RECORD_STORE -> false;
            case ADD, AND, OR, XOR -> this == other;
            case MIN, MAX -> this == other || this == READ;
            case SHARED_ATOMIC_ADD -> !isRead() && !isStore();
            case SHARED_ATOMIC_MERGE -> this != RESULT_READ && this != STORE && this != RECORD_STORE;
        };
        return isHarmless ? Meeting.HARMLESS : Meeting.RACE;
    }
}

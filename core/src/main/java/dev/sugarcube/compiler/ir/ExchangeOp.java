package dev.sugarcube.compiler.ir;

import java.util.List;

/** A way for items to pass ints to each other. A lane or an index is that of an item which exists. */
public enum ExchangeOp {
    /** Takes a value and a lane, and gives the value of the item at that lane. */
    SHUFFLE,
    /** The same, with one lane for the whole subgroup. */
    BROADCAST,
    /** Takes a test, and gives a bit for each lane where it holds. */
    BALLOT,
    /** Takes a value and one index for the whole group, and gives the value of the item at that index. */
    GROUP_BROADCAST,
    /** A shuffle among the lanes of a GPU's own subgroup, which may be several of the kernel's. */
    HARDWARE_SHUFFLE,
    /** Takes a test and a number, and gives that word of the ballot of a GPU's own subgroup. */
    HARDWARE_BALLOT;

    public Scope scope() {
        return this == GROUP_BROADCAST ? Scope.GROUP : Scope.SUBGROUP;
    }

    public boolean isBroadcast() {
        return this == BROADCAST || this == GROUP_BROADCAST;
    }

    public List<Type> operandTypes() {
        return switch (this) {
            case SHUFFLE, BROADCAST, GROUP_BROADCAST, HARDWARE_SHUFFLE -> List.of(Type.I32, Type.I32);
            case BALLOT -> List.of(Type.BOOL);
            case HARDWARE_BALLOT -> List.of(Type.BOOL, Type.I32);
        };
    }
}

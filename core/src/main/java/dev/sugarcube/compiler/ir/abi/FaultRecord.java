package dev.sugarcube.compiler.ir.abi;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Failure;

/** The layout, in ints, of what the first failing item of a launch writes to {@link Buffer#FAULTS}. */
public final class FaultRecord {
    /** Zero until an item claims the record. */
    public static final int CLAIMED = 0;

    /** The position of the {@link Failure} in the kernel's list. */
    public static final int FAILURE = 1;

    public static final int COLUMN = 2;
    public static final int ROW = 3;

    /** The failure's values follow, two ints each, the low half first. */
    public static final int VALUES = 4;

    public static final int MAX_VALUES = 14;
    public static final int INTS = VALUES + 2 * MAX_VALUES;

    private FaultRecord() {}
}

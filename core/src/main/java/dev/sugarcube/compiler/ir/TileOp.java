package dev.sugarcube.compiler.ir;

import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Stmt.TileStep} does. The method of the same name in {@code TileHardware} gives its memories, its operands
 * and its meaning. Only {@link MatrixUnits} of the right kind lead to each.
 */
public enum TileOp {
    AGREE(Scope.GROUP, false),
    READ_TILE(null, false),
    WRITE_TILE(null, true),
    END_WRITE(null, false),

    LOAD_WORDS(null, true),
    STORE_WORDS(null, true),

    LOAD_FRAGMENT(Scope.SUBGROUP, true),
    CONVERT_FRAGMENT(Scope.SUBGROUP, true),
    MULTIPLY_FRAGMENTS(Scope.SUBGROUP, true),
    COUNT_COMPONENTS(null, false),

    COPY_LINES(null, true),
    MULTIPLY_BLOCKS(null, true),

    PACK(null, false),
    OPEN(Scope.GROUP, true),
    COPY_WORDS(null, true),
    ARRIVE(Scope.GROUP, true),
    AWAIT(Scope.GROUP, false),
    LOAD_SQUARES(Scope.SUBGROUP, true),
    LOAD_DOUBLE(null, true),
    MULTIPLY_IN_WARP(Scope.SUBGROUP, true),
    MULTIPLY_DOUBLE_SQUARE(Scope.SUBGROUP, true),

    COPY_TENSOR(Scope.GROUP, true),
    RELEASE(Scope.GROUP, true),
    FENCE_COPIES(null, false),
    ADDRESS_OF(Scope.GROUP, false),
    BEGIN_BATCH(Scope.GROUP, false),
    MULTIPLY_IN_WARPGROUP(Scope.GROUP, true),
    END_BATCH(Scope.GROUP, false),
    SETTLE(Scope.GROUP, false),
    RETIRE(Scope.GROUP, false),
    /** Waits until no more batches than its operand are unfinished. It takes the place of the two before it, and
     * its memories are the shared arrays whose last batches it ends. Only lowering makes this and those after it. */
    AWAIT_BATCHES(Scope.GROUP, false),
    /** Between these two, only batches start. A warpgroup may wait at the first until the one before it has passed the second. */
    TAKE_TURN(Scope.GROUP, false),
    PASS_TURN(Scope.GROUP, false);

    private final @Nullable Scope scope;
    private final boolean writes;

    TileOp(@Nullable Scope scope, boolean writes) {
        this.scope = scope;
        this.writes = writes;
    }

    /** The items that must run it together, a failed one too; null if each runs it alone. */
    public @Nullable Scope scope() {
        return scope;
    }

    /** Whether it writes its first memory. It only reads the others. */
    public boolean writes() {
        return writes;
    }
}

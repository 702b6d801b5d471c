package dev.sugarcube.compiler.sharing;

import dev.sugarcube.compiler.frontend.refusal.Libraries;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.sharing.updates.Claim;
import dev.sugarcube.compiler.sharing.updates.Update;
import org.jspecify.annotations.Nullable;

/**
 * An access to a buffer or a shared array. Compared by the identity of its statement.
 *
 * @param stmt of an update, its store
 * @param update null unless the kind is that of an update
 * @param claim null but for some stores of flags, minima and maxima. It takes the place of an update.
 */
public record SharedAccess(
        Stmt stmt,
        Memory memory,
        Value index,
        AccessKind kind,
        @Nullable Update update,
        @Nullable Claim claim,
        Site site) {
    /** Of the computations that are followed. */
    private static final int MAX_DEPTH = 8;

    /** The arrays behind tiles do not count, since no code of the user's indexes them. */
    static boolean isShared(Memory memory) {
        return !(memory instanceof LocalArray array) || (array.isShared() && !array.isOfTile());
    }

    /** Says that an item makes this access to an element, which the message has named before. */
    public String describe(String item) {
        String verb = switch (kind) {
            case READ, RESULT_READ -> "reads it";
            case STORE, FLAG_STORE, BOUND_STORE, RECORD_STORE -> "stores to it";
            case ADD, SHARED_ATOMIC_ADD -> "adds to it";
            case AND, OR, XOR, ATOMIC, SHARED_ATOMIC_MERGE -> "updates it";
            case MIN -> "lowers it";
            case MAX -> "raises it";
        };
        Site call = site;
        while (call.caller() != null && Libraries.actsForCaller(call.frame().getClassName())) {
            call = call.caller();
        }
        return item + " " + verb + " at " + call.frame();
    }

    SharedAccess asStore(AccessKind store) {
        return new SharedAccess(stmt, memory, index, store, null, null, site);
    }

    /** Whether another item's access could come between this one's load and its store. */
    boolean needsAtomicBeside(SharedAccess other) {
        return kind.needsAtomicBeside(other.kind) || (claim != null && other.claim != null);
    }

    /** Whether only a device with atomics on 64 bits can make this access atomic. */
    public boolean needsLongAtomics() {
        return memory.element().bytes() == Long.BYTES;
    }

    /** The fix for a race between this access and another, of which only this may be a read. */
    public String fixAgainst(SharedAccess other, boolean isInOneGroup) {
        String fix = "read from one array and write to another, or split the work into two launches.";
        if (kind == AccessKind.BOUND_STORE && other.kind == kind) {
            fix =
                    "write the minimum or the maximum as a[k] = Math.min(a[k], v), with nothing beside it, or use Reduce.";
        } else if (kind.isStore()
                && other.kind.isStore()
                && (kind == AccessKind.RECORD_STORE || other.kind == AccessKind.RECORD_STORE)) {
            fix =
                    "let only one item store each record, since two could each leave a part of theirs. To pick one, store its"
                            + " index in an array of ints, or use Reduce.";
        } else if (isRewrittenBy(other)) {
            fix = "items can update one element together only by +, -, &, |, ^, min or max. For anything else, let each"
                    + " write its own element, and combine those with Reduce.";
        } else if (isInOneGroup) {
            fix = "put item.barrier() between the two"
                    + (memory instanceof LocalArray ? "." : ", or write to another array.");
        } else if (!kind.isRead()) {
            fix = "split the work into two launches, so that each changes the element in one way.";
        } else if (isAtElementOf(other) && other.kind == AccessKind.ADD) {
            fix =
                    "read the total in a later launch, or use the update's own result, as in out[count[0]++] = v. Scan gives"
                            + " running totals. Scratch space must be a new array inside the kernel.";
        } else if (isAtElementOf(other) && other.kind.isStore()) {
            fix = "let each item write its own element, update a shared one only by +, -, &, |, ^, min or max, or"
                    + " split the work into two launches. Scratch space must be a new array inside the kernel.";
        }
        return fix + " If the race is meant, use Atomics or launch through allowRaces().";
    }

    /** Whether this reads an element, from which the other works out what it stores there. No barrier can mend that. */
    boolean isRewrittenBy(SharedAccess other) {
        return kind.isRead()
                && other.kind.isStore()
                && isAtElementOf(other)
                && isSourceOf(((Store) other.stmt).value(), MAX_DEPTH);
    }

    private boolean isAtElementOf(SharedAccess other) {
        return memory.equals(other.memory) && FlagStores.areAlike(index, other.index, 0);
    }

    private boolean isSourceOf(Value value, int depth) {
        Expr expr = value.definition();
        return stmt.defined().contains(value)
                || (expr != null
                        && depth > 0
                        && expr.operands().stream().anyMatch(operand -> isSourceOf(operand, depth - 1)));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SharedAccess access && stmt == access.stmt;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(stmt);
    }
}

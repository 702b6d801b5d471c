package dev.sugarcube.compiler.lower.groups;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;

/**
 * The few shared ints through which a GPU's group votes and broadcasts. Each of the two is double buffered, and so
 * needs one barrier: no item can write an int again before the next barrier, by when all have read it.
 */
public final class GroupScratch {
    static final int BYTES = 4 * Integer.BYTES;

    private final LocalArray slots = LocalArray.shared(Type.I32, BYTES / Integer.BYTES);
    private final Variable voteSlot = new Variable(Type.I32);
    private final Variable broadcastSlot = new Variable(Type.I32);
    private boolean votes;

    /** Whether the test holds in any item. Once it has, it must hold at every later vote. */
    Value vote(Builder ir, Value test, Barrier barrier) {
        votes = true;
        return ir.compare(Relation.NOT_EQUAL, tell(ir, voteSlot, test, Constant.of(1), barrier), Constant.of(0));
    }

    Value broadcast(Builder ir, Value value, Value source) {
        Value isSource = ir.compare(Relation.EQUAL, ir.position(Coordinate.INDEX_IN_GROUP), source);
        return tell(ir, broadcastSlot, isSource, value, new Barrier(Scope.GROUP, false, ir.site()));
    }

    private Value tell(Builder ir, Variable turn, Value speaks, Value value, Barrier barrier) {
        Value slot = ir.get(turn);
        ir.when(speaks, () -> ir.store(slots, slot, value));
        ir.add(barrier);
        ir.assign(turn, ir.binary(BinaryOp.XOR, slot, 1));
        return ir.load(slots, slot);
    }

    /** Puts what the votes and broadcasts so far need before a kernel. */
    public Kernel prepare(Kernel kernel) {
        Builder ir = new Builder();
        return kernel.withBody(ir.region(() -> {
            ir.assign(voteSlot, Constant.of(0));
            ir.assign(broadcastSlot, Constant.of(2));
            if (votes) {
                ir.when(ir.compare(Relation.EQUAL, ir.position(Coordinate.INDEX_IN_GROUP), Constant.of(0)), () -> {
                    ir.store(slots, Constant.of(0), Constant.of(0));
                    ir.store(slots, Constant.of(1), Constant.of(0));
                });
                ir.add(new Barrier(Scope.GROUP, false, Site.GENERATED));
            }
            ir.addAll(kernel.body());
        }));
    }
}

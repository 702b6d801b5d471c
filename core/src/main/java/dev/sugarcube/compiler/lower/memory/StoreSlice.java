package dev.sugarcube.compiler.lower.memory;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Exchange;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.lower.memory.StoreLog.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Slices a kernel down to what decides the indices of its stores to one buffer, given that it does not fail. The slice
 * runs without the launch's data, and keeps a {@link StoreLog} in that buffer's place. It logs no store that the
 * launch does not make.
 *
 * <p>Loaded values are unknown, and so is every float, which a device may round otherwise. At a branch on an unknown
 * value, the slice logs the stores that all paths make, and goes on where they join.
 */
public final class StoreSlice extends Rewriter {
    /** A slice, and whether it is sure to log every store. */
    public record Result(Kernel kernel, boolean isComplete) {}

    private final Buffer buffer;
    private final Buffer log;
    private final Set<Buffer> given;
    private final Set<Value> unknown;
    private final Map<Label, List<Temp>> receivers = new HashMap<>();
    private final Deque<Block> enclosing = new ArrayDeque<>();
    private boolean isComplete = true;

    private StoreSlice(Buffer buffer, Set<Buffer> given, Set<Value> unknown) {
        this.buffer = buffer;
        this.log = new Buffer(buffer.index(), Element.INT);
        this.given = given;
        this.unknown = unknown;
    }

    /** The slice may read the given buffers, which the kernel does not write. */
    public static Result of(Kernel kernel, Buffer buffer, Set<Buffer> given) {
        Label end = new Label();
        List<Stmt> body = new ArrayList<>(kernel.body());
        if (Regions.completes(body)) {
            body.add(new Break(end, List.of()));
        }
        Kernel whole = kernel.withBody(List.of(new Block(end, List.of(), body)));
        // A loop's parameter may turn out to be unknown after its uses.
        for (Set<Value> unknown = new HashSet<>(); ; ) {
            int before = unknown.size();
            StoreSlice pass = new StoreSlice(buffer, given, unknown);
            Kernel slice = pass.rewrite(whole);
            if (unknown.size() == before) {
                return new Result(prune(slice), pass.isComplete);
            }
        }
    }

    /** Drops the loops that log nothing too, which are known to end. */
    private static Kernel prune(Kernel slice) {
        Kernel live = DeadCode.remove(slice);
        Kernel pruned = live.withBody(withoutIdleBlocks(live.body()));
        return Regions.size(pruned.body()) == Regions.size(slice.body()) ? pruned : prune(pruned);
    }

    private static List<Stmt> withoutIdleBlocks(List<Stmt> region) {
        return region.stream()
                .filter(stmt -> !(stmt instanceof Block block
                        && block.results().isEmpty()
                        && !Regions.any(block.body(), Store.class::isInstance)
                        && Regions.exits(List.of(block)).isEmpty()))
                .map(stmt -> Regions.map(stmt, StoreSlice::withoutIdleBlocks))
                .toList();
    }

    @Override
    protected void stmt(Stmt stmt) {
        switch (stmt) {
            case Let let when isKnown(let.expr()) -> super.stmt(stmt);
            case If branch when fails(branch.then()) -> append(branch.otherwise());
            case If branch when fails(branch.otherwise()) -> append(branch.then());
            case If branch when isUnknown(branch.test()) -> skip(branch);
            case If _ -> super.stmt(stmt);
            case Block block -> {
                receivers.put(block.label(), block.results());
                enclosing.push(block);
                super.stmt(stmt);
                enclosing.pop();
            }
            case Loop loop -> {
                receivers.put(loop.label(), loop.parameters());
                pass(loop.label(), stmt);
            }
            case Break jump -> pass(jump.label(), stmt);
            case Continue jump -> pass(jump.label(), stmt);
            case Fail _ -> ir.leave(label(enclosing.getLast().label()));
            default -> {
                unknown.addAll(stmt.defined());
                bind(stmt.defined(), zeros(stmt.defined()));
                Entry store = Entry.of(stmt);
                if (store != null && store.buffer().equals(buffer)) {
                    logStore(store);
                }
            }
        }
    }

    private void logStore(Entry store) {
        if (isUnknown(store.index())) {
            isComplete = false;
        } else {
            store.at(value(store.index())).logAlone(ir, log);
        }
    }

    private static boolean fails(List<Stmt> arm) {
        return !Regions.completes(arm) && Regions.exits(arm).isEmpty();
    }

    private boolean isKnown(Expr expr) {
        boolean needsOnlyOperands = expr instanceof Load(var memory, var _)
                ? memory instanceof LocalArray array ? !array.table().isEmpty() : given.contains((Buffer) memory)
                : expr.isPure() || expr instanceof Exchange;
        return needsOnlyOperands
                && !expr.type().isFloat()
                && expr.operands().stream().noneMatch(this::isUnknown);
    }

    private boolean isUnknown(Value value) {
        return value.type().isFloat() || unknown.contains(value);
    }

    private void pass(Label label, Stmt stmt) {
        List<Value> values = stmt.operands();
        for (int i = 0; i < values.size(); i++) {
            if (isUnknown(values.get(i))) {
                unknown.add(requireNonNull(receivers.get(label)).get(i));
            }
        }
        super.stmt(stmt);
    }

    private void skip(If branch) {
        if (logAllWays(branch, branch)) {
            return;
        }
        for (Block block : enclosing) {
            if (logAllWays(branch, block)) {
                unknown.addAll(block.results());
                ir.add(new Break(label(block.label()), zeros(block.results())));
                return;
            }
        }
    }

    /** Does nothing, and returns false, unless all paths from the branch join at the end of the statement. */
    private boolean logAllWays(If branch, Stmt around) {
        MustStores ways = new MustStores(ir, buffer, this::knownValue, branch, around);
        if (ways.escapes()) {
            return false;
        }
        ways.stores().forEach(store -> store.logAlone(ir, log));
        isComplete &= ways.areAll();
        return true;
    }

    private @Nullable Value knownValue(Value value) {
        return isUnknown(value) ? null : value(value);
    }

    private static List<Value> zeros(List<Temp> temps) {
        return temps.stream().<Value>map(temp -> Constant.zero(temp.type())).toList();
    }
}

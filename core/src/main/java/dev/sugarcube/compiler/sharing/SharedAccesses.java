package dev.sugarcube.compiler.sharing;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.analysis.TileNotes;
import dev.sugarcube.compiler.frontend.Program;
import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.sharing.updates.Claim;
import dev.sugarcube.compiler.sharing.updates.Claims;
import dev.sugarcube.compiler.sharing.updates.Update;
import dev.sugarcube.compiler.sharing.updates.Updates;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Lists the accesses of a program that may take part in a race, and gives each its kind. */
final class SharedAccesses {
    private SharedAccesses() {}

    /** The user's own loads, stores and atomics on the buffers and shared arrays where items may meet, in order. */
    static List<Stmt> ofUser(Program program) {
        TileNotes notes = new TileNotes(program.kernelWithNotes());
        Set<Value> used = new HashSet<>();
        // A record's loads take all its columns, whichever the kernel goes on to use.
        Kernel live = program.recordArrays().isEmpty() ? program.kernel() : DeadCode.remove(program.kernel());
        Regions.forEach(live.body(), stmt -> used.addAll(stmt.operands()));
        List<Stmt> found = new ArrayList<>();
        Regions.forEach(program.kernel().body(), stmt -> {
            Access access = stmt instanceof Let || stmt instanceof Store ? Access.of(stmt) : null;
            if (access != null
                    && SharedAccess.isShared(access.memory())
                    && !notes.speakFor(stmt)
                    && !program.plan().isGuarded(access.memory())
                    && !program.trustedCode().covers(siteOf(stmt))) {
                found.add(stmt);
            }
        });
        // Such a load only checks an index, as before the store of a vector.
        found.removeIf(stmt -> stmt instanceof Let(var result, Load _, var _) && !used.contains(result));
        Map<Object, List<Access>> bySpace = new HashMap<>();
        for (Stmt stmt : found) {
            bySpace.computeIfAbsent(spaceOf(stmt, program.kernel()), _ -> new ArrayList<>())
                    .add(Access.of(stmt));
        }
        Set<Memory> records = RecordStores.columnsOf(program);
        bySpace.values().removeIf(accesses -> arePlainlySafe(accesses, program.kernel(), records));
        found.removeIf(stmt -> !bySpace.containsKey(spaceOf(stmt, program.kernel())));
        return found;
    }

    /** Most memories are only read, only stored to, or indexed only by the item, and then a first launch needs no analysis. */
    private static boolean arePlainlySafe(List<Access> accesses, Kernel kernel, Set<Memory> records) {
        boolean reads = false;
        boolean writes = false;
        boolean hasRecords = false;
        boolean areAtItem = kernel.dimensions() == 1;
        for (Access access : accesses) {
            reads |= access.reads();
            hasRecords |= records.contains(access.memory());
            writes |= access.writes();
            areAtItem &= access.memory().equals(accesses.getFirst().memory());
            areAtItem &= access.index().definition() instanceof Position position
                    && position.coordinate() == Coordinate.COLUMN;
        }
        return !(reads || hasRecords) || !writes || areAtItem;
    }

    /** The same for accesses whose memories may share elements. */
    static Object spaceOf(Stmt access, Kernel kernel) {
        Memory memory = requireNonNull(Access.of(access)).memory();
        return memory instanceof Buffer && kernel.buffersOverlap() ? memory.element() : memory;
    }

    /** The loads of an update are left out, since its store stands for it. */
    static List<SharedAccess> classify(Program program, List<Stmt> stmts, Paths paths, CommonValues common) {
        Kernel kernel = program.kernel();
        IdentityHashMap<Stmt, Update> updates = updatesByStatement(kernel);
        List<SharedAccess> accesses = new ArrayList<>();
        Claims claims = null;
        for (Stmt stmt : stmts) {
            Access access = requireNonNull(Access.of(stmt));
            Update update = updates.get(stmt);
            if (paths.isReached(stmt) && (update == null || stmt instanceof Store)) {
                AccessKind kind =
                        update != null ? AccessKind.valueOf(update.op().name()) : kindOf(stmt, paths, common);
                Claim claim = null;
                if (kind == AccessKind.FLAG_STORE || (update != null && update.storesOfferAfterPlainTest())) {
                    claims = claims != null ? claims : new Claims(kernel, updates::containsKey);
                    boolean needsClaim = update == null && !program.plan().takesFlags(access.memory());
                    claim = claims.at((Store) stmt, needsClaim);
                    kind = needsClaim && claim == null ? AccessKind.STORE : kind;
                }
                accesses.add(
                        new SharedAccess(stmt, access.memory(), access.index(), kind, update, claim, siteOf(stmt)));
            }
        }
        return ResultReads.mark(kernel, accesses, paths);
    }

    /** A load and a store with a barrier between them are no update: other items are meant to see the old value. */
    private static IdentityHashMap<Stmt, Update> updatesByStatement(Kernel kernel) {
        IdentityHashMap<Stmt, Integer> barriersBefore = new IdentityHashMap<>();
        int[] barriers = {0};
        Regions.forEach(
                kernel.body(), stmt -> barriersBefore.put(stmt, stmt instanceof Barrier ? ++barriers[0] : barriers[0]));
        IdentityHashMap<Stmt, Update> updates = new IdentityHashMap<>();
        List<Stmt> plainLoads = new ArrayList<>();
        for (Update update : Updates.of(kernel)) {
            Integer atStore = barriersBefore.get(update.store());
            if (update.loads().stream().allMatch(load -> Objects.equals(barriersBefore.get(load), atStore))) {
                updates.put(update.store(), update);
                update.loads().forEach(load -> updates.put(load, update));
            } else {
                plainLoads.addAll(update.loads());
            }
        }
        plainLoads.forEach(updates::remove);
        return updates;
    }

    private static AccessKind kindOf(Stmt stmt, Paths paths, CommonValues common) {
        return switch (stmt) {
            case Store store
            when !common.includes(store.value()) && BoundStores.includes(store, paths) -> AccessKind.BOUND_STORE;
            case Store store -> FlagStores.includes(store, paths, common) ? AccessKind.FLAG_STORE : AccessKind.STORE;
            case Let(var _, Atomic atomic, var _) ->
                atomic.memory() instanceof Buffer || !atomic.op().combines()
                        ? AccessKind.ATOMIC
                        : atomic.op() == AtomicOp.ADD ? AccessKind.SHARED_ATOMIC_ADD : AccessKind.SHARED_ATOMIC_MERGE;
            default -> AccessKind.READ;
        };
    }

    private static Site siteOf(Stmt stmt) {
        return stmt instanceof Let let ? let.site() : ((Store) stmt).site();
    }
}

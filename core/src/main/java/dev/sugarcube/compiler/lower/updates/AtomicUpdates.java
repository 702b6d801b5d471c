package dev.sugarcube.compiler.lower.updates;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.lower.memory.CarryLongSums;
import dev.sugarcube.compiler.lower.memory.LowerAtomics;
import dev.sugarcube.compiler.sharing.SharedAccess;
import dev.sugarcube.compiler.sharing.Verdict;
import dev.sugarcube.compiler.sharing.updates.Claim;
import dev.sugarcube.compiler.sharing.updates.Update;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns {@link Update}s and {@link Claim}s into atomics, each at the site of its store. */
public final class AtomicUpdates extends Rewriter {
    private final IdentityHashMap<Stmt, Update> byStore = new IdentityHashMap<>();
    private final Set<Temp> seen = new HashSet<>();
    private final List<Update> moved = new ArrayList<>();
    private final Map<Value, Constant> fixed = new HashMap<>();

    /** What an update that has happened found, by the results of its loads, and what a claim has computed early. */
    private final Map<Temp, Value> found = new HashMap<>();

    /** By the statements that they come before. */
    private final IdentityHashMap<Stmt, Claim> claims = new IdentityHashMap<>();

    private final Set<Stmt> claimStores = Collections.newSetFromMap(new IdentityHashMap<>());

    /** See {@link Claim#settled}. */
    private final IdentityHashMap<Stmt, List<Stmt>> settled = new IdentityHashMap<>();

    private AtomicUpdates(Collection<SharedAccess> accesses) {
        for (SharedAccess access : accesses) {
            Claim claim = access.claim();
            if (claim != null) {
                claims.put(claim.first(), claim);
                claimStores.add(claim.store());
                continue;
            }
            Update update = requireNonNull(access.update());
            byStore.put(update.store(), update);
            fixed.putAll(update.placement().fixed());
            if (update.placement().after() != null) {
                moved.add(update);
            }
        }
    }

    /** Takes the kernel in which the updates were found. */
    public static Kernel apply(Kernel kernel, Verdict verdict) {
        return verdict.atomic().isEmpty() ? kernel : new AtomicUpdates(verdict.atomic()).rewrite(kernel);
    }

    /** The verdict for a device that has no atomics on 64 bits, but for the sums that {@link CarryLongSums} serves. */
    public static Verdict withoutLongAtomics(Kernel kernel, Verdict verdict, boolean watches) {
        Set<Memory> carried = CarryLongSums.buffersIn(DeadCode.remove(apply(kernel, verdict)));
        Set<SharedAccess> atomic = new HashSet<>();
        Set<Memory> watched = new HashSet<>(verdict.watched());
        for (SharedAccess access : verdict.atomic()) {
            if (!access.needsLongAtomics() || carried.contains(access.memory())) {
                atomic.add(access);
            } else if (watches) {
                watched.add(access.memory());
            }
        }
        return new Verdict(atomic, watched);
    }

    @Override
    protected void stmt(Stmt stmt) {
        Claim claim = claims.get(stmt);
        if (claim != null) {
            perform(claim);
        }
        if (claimStores.contains(stmt) || !ir.isReachable()) {
            return;
        }
        List<Stmt> taken = settled.get(stmt);
        if (taken != null) {
            append(taken);
            return;
        }
        Update stored = byStore.get(stmt);
        if (stored != null) {
            if (stored.placement().after() == null) {
                perform(stored);
            }
            return;
        }
        copy(stmt);
        for (Update update : moved) {
            if (stmt.defined().contains(update.placement().after()) && !isDone(update)) {
                perform(update);
            }
        }
    }

    private boolean isDone(Update update) {
        return found.containsKey(update.loads().getFirst().result());
    }

    private void copy(Stmt stmt) {
        if (stmt instanceof Let let && found.containsKey(let.result())) {
            bind(let.defined(), List.of(found.get(let.result())));
        } else if (stmt instanceof Let let && fixed.containsKey(let.result())) {
            bind(let.defined(), List.of(fixed.get(let.result())));
        } else {
            super.stmt(stmt);
        }
        seen.addAll(stmt.defined());
    }

    /** Tests the element again as it is stored, since another item may have come first. */
    private void perform(Claim claim) {
        Store store = claim.store();
        ir.at(store.site());
        claim.late().forEach((temp, equal) -> {
            Value early = equal.equals(temp)
                    ? ir.emit(requireNonNull(temp.definition()).map(this::value))
                    : value(equal);
            bind(List.of(temp), List.of(early));
            found.put(temp, early);
        });
        List<Temp> tested =
                claim.retest().stream().flatMap(stmt -> stmt.defined().stream()).toList();
        List<Value> before = values(tested);
        List<Stmt> branches =
                claim.retest().stream().filter(Stmt.If.class::isInstance).toList();
        Value flag = value(store.value());
        var _ = LowerAtomics.retry(ir, store.memory(), value(claim.index()), held -> {
            claim.loads().forEach(load -> found.put(load, held));
            settled.putAll(claim.settled());
            forget(branches);
            append(claim.retest());
            forget(branches);
            claim.loads().forEach(found::remove);
            claim.settled().keySet().forEach(settled::remove);
            ir.at(store.site());
            return flag;
        });
        bind(tested, before);
    }

    /** Lets the updates in some statements happen in another copy of them. */
    private void forget(List<Stmt> stmts) {
        Regions.forEach(
                stmts,
                stmt -> stmt.defined().forEach(temp -> {
                    seen.remove(temp);
                    found.remove(temp);
                }));
    }

    private void perform(Update update) {
        ir.at(update.store().site());
        Value old = new AtomicForm(ir, update, values(update.operands())).applyTo(value(update.index()));
        if (update.usesOld()) {
            update.loads().forEach(load -> found.put(load.result(), old));
            // What has been computed from a plain load so far is dead, and is computed again.
            update.placement().derived().stream()
                    .filter(stmt -> seen.containsAll(stmt.defined()))
                    .forEach(this::copy);
        }
    }
}

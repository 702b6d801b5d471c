package dev.sugarcube.compiler.sharing;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.sharing.AccessKind.Meeting;
import dev.sugarcube.compiler.sharing.Paths.Target;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lists the pairs of a kernel's accesses: all that their kinds, their memories and the barriers do not make harmless. */
final class Pairs {
    /** Of one memory. Pairs grow with the square of the accesses, and so does the work of proofs. */
    private static final int MAX_PAIRS = 20_000;

    /**
     * Two accesses, or one twice, that two items must not make to one element without some care.
     *
     * @param common what the two items share. With groups, they are either of one group and in one phase, or of two groups.
     * @param needsTwoSubgroups whether a barrier orders the accesses within a subgroup
     */
    record Pair(
            SharedAccess first, SharedAccess second, Meeting meeting, CommonValues common, boolean needsTwoSubgroups) {}

    final List<Pair> listed = new ArrayList<>();

    /** The accesses to memories that have too many pairs to list. */
    final List<SharedAccess> crowded = new ArrayList<>();

    private final Kernel kernel;
    private final Paths paths;
    private final Predicate<Buffer> changes;
    private final CommonValues inLaunch;
    private final Map<List<Target>, CommonValues> inGroup = new HashMap<>();
    private final Map<Scope, Phases> phases = new HashMap<>();

    Pairs(Kernel kernel, List<SharedAccess> accesses, Paths paths, CommonValues inLaunch) {
        this.kernel = kernel;
        this.paths = paths;
        this.changes = kernel.changingBuffers();
        this.inLaunch = inLaunch;
        Map<Object, List<SharedAccess>> byMemory = new LinkedHashMap<>();
        for (SharedAccess access : accesses) {
            byMemory.computeIfAbsent(SharedAccesses.spaceOf(access.stmt(), kernel), _ -> new ArrayList<>())
                    .add(access);
        }
        byMemory.values().forEach(this::addAll);
    }

    private void addAll(List<SharedAccess> accesses) {
        boolean hasOneFlag = accesses.stream()
                        .filter(access ->
                                access.kind() == AccessKind.FLAG_STORE || access.kind() == AccessKind.BOUND_STORE)
                        .map(access -> inLaunch.includes(((Store) access.stmt()).value())
                                ? ((Store) access.stmt()).value()
                                : null)
                        .distinct()
                        .mapToInt(value -> value == null ? 2 : 1)
                        .sum()
                == 1;
        Map<AccessKind, List<SharedAccess>> byKind = new EnumMap<>(AccessKind.class);
        accesses.forEach(access ->
                byKind.computeIfAbsent(access.kind(), _ -> new ArrayList<>()).add(access));
        int start = listed.size();
        for (var one : byKind.entrySet()) {
            for (var other : byKind.entrySet()) {
                Meeting meeting = meetingOf(one.getKey(), other.getKey(), hasOneFlag);
                if (meeting != null && !addAll(one.getValue(), other.getValue(), meeting, start + MAX_PAIRS)) {
                    listed.subList(start, listed.size()).clear();
                    crowded.addAll(accesses);
                    return;
                }
            }
        }
        List<SharedAccess> claims =
                accesses.stream().filter(access -> access.claim() != null).toList();
        if (!claims.isEmpty() && !addAll(claims, claims, Meeting.HARMLESS, start + MAX_PAIRS)) {
            listed.subList(start, listed.size()).clear();
            crowded.addAll(accesses);
        }
    }

    /** Null if nothing follows from it, or the kinds are out of order. A harmless meeting may still need an atomic. */
    private static @Nullable Meeting meetingOf(AccessKind first, AccessKind second, boolean hasOneFlag) {
        Meeting meeting = first.meeting(second);
        meeting = meeting == Meeting.HARMLESS_IF_ONE_VALUE && hasOneFlag && first == AccessKind.READ
                ? Meeting.HARMLESS
                : meeting;
        boolean matters =
                meeting != Meeting.HARMLESS || first.needsAtomicBeside(second) || second.needsAtomicBeside(first);
        return matters && first.compareTo(second) <= 0 ? meeting : null;
    }

    /** Returns false if that makes more pairs than a limit. */
    private boolean addAll(List<SharedAccess> ones, List<SharedAccess> others, Meeting meeting, int limit) {
        if ((long) ones.size() * others.size() > 50L * MAX_PAIRS) {
            return false;
        }
        boolean isOneKind = ones.getFirst().kind() == others.getFirst().kind();
        for (int i = 0; i < ones.size() && listed.size() <= limit; i++) {
            for (SharedAccess other : others.subList(isOneKind ? i : 0, others.size())) {
                add(ones.get(i), other, meeting);
            }
        }
        return listed.size() <= limit;
    }

    private void add(SharedAccess first, SharedAccess second, Meeting meeting) {
        if (first.memory() instanceof Buffer) {
            listed.add(new Pair(first, second, meeting, inLaunch, false));
        }
        if (!kernel.shape().isGrouped() || !phasesOf(Scope.GROUP).mayOverlap(first.stmt(), second.stmt())) {
            return;
        }
        List<Target> lockstep = paths.loopsAround(first.stmt()).stream()
                .takeWhile(loop -> paths.loopsAround(second.stmt()).contains(loop)
                        && phasesOf(Scope.GROUP).areInStep((Loop) loop.stmt, first.stmt(), second.stmt()))
                .toList();
        CommonValues common = inGroup.computeIfAbsent(lockstep, _ -> new CommonValues(paths, changes, true, lockstep));
        boolean isOrdered = !phasesOf(Scope.SUBGROUP).mayOverlap(first.stmt(), second.stmt());
        listed.add(new Pair(first, second, meeting, common, isOrdered));
    }

    private Phases phasesOf(Scope scope) {
        return phases.computeIfAbsent(
                scope,
                _ -> new Phases(
                        kernel,
                        stmt -> stmt instanceof Barrier barrier
                                && barrier.ordersBuffers()
                                && (barrier.scope() == Scope.GROUP || scope == Scope.SUBGROUP)));
    }
}

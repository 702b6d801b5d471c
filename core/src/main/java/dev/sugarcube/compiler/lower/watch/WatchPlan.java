package dev.sugarcube.compiler.lower.watch;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Failure;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.lower.watch.Level.Span;
import dev.sugarcube.compiler.lower.watch.Role.Detail;
import dev.sugarcube.compiler.sharing.AccessKind;
import dev.sugarcube.compiler.sharing.AccessKind.Meeting;
import dev.sugarcube.compiler.sharing.SharedAccess;
import dev.sugarcube.compiler.sharing.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a watched kernel records and where: all that {@link WatchAccesses} and the host must agree on. */
public final class WatchPlan {
    private static final int LAUNCH_SCALARS = 5;

    /** An access in one of its roles. */
    record Party(Shadow shadow, Role role, SharedAccess access) {}

    final Kernel kernel;
    final List<Shadow> shadows = new ArrayList<>();

    /** Those of each shadow and role in turn. They are numbered from one. */
    final List<Party> numbered = new ArrayList<>();

    /** Its values are those of a {@link Finding}. */
    final Failure race;

    /** The low bits of an item's number at the launch's level that are its index in its group. */
    final int groupBits;

    final int siteBits;

    private final Set<SharedAccess> atomic;
    private final int firstScalar;

    /**
     * @param all the user's accesses in the kernel
     * @param firstScalar the index after the program's own scalars
     */
    public WatchPlan(Kernel kernel, List<SharedAccess> all, Verdict verdict, int firstScalar) {
        List<SharedAccess> watched = all.stream()
                .filter(access -> verdict.watched().contains(access.memory()))
                .toList();
        this.kernel = kernel;
        this.atomic = verdict.atomic();
        this.firstScalar = firstScalar;
        List<String> fragments = new ArrayList<>(List.of("A race: "));
        fragments.addAll(Collections.nCopies(Finding.INTS, " "));
        this.race = new Failure(
                fragments,
                Collections.nCopies(Finding.INTS, Element.INT),
                kernel.site(),
                "",
                Failure.Reason.CHECK,
                null);
        this.groupBits = hasBarrier(Scope.GROUP) || hasBarrier(Scope.SUBGROUP)
                ? Level.bitsFor(kernel.shape().groupSize())
                : 0;

        Map<Object, Map<Role, List<SharedAccess>>> roles = new LinkedHashMap<>();
        for (SharedAccess access : watched) {
            for (Role role : rolesOf(access)) {
                roles.computeIfAbsent(aliasesOf(access.memory()), _ -> new LinkedHashMap<>())
                        .computeIfAbsent(role, _ -> new ArrayList<>())
                        .add(access);
            }
        }
        roles.values().forEach(WatchPlan::keepRivals);
        this.siteBits = Level.bitsFor(roles.values().stream()
                .flatMap(byRole -> byRole.values().stream())
                .mapToInt(List::size)
                .max()
                .orElse(0));
        for (Memory memory :
                watched.stream().map(SharedAccess::memory).distinct().toList()) {
            Map<Role, List<SharedAccess>> byRole = roles.getOrDefault(aliasesOf(memory), Map.of());
            if (!byRole.isEmpty()) {
                add(new Shadow(memory, List.copyOf(byRole.keySet()), byRole, levelsOf(memory), endOfScalars()));
            }
        }
    }

    private void add(Shadow shadow) {
        shadows.add(shadow);
        for (Role role : shadow.roles()) {
            shadow.accessesOf(role).forEach(access -> numbered.add(new Party(shadow, role, access)));
        }
    }

    /** The number of a role's first access. */
    int firstNumberOf(Shadow shadow, Role role) {
        int position = 0;
        while (!numbered.get(position).shadow().memory().equals(shadow.memory())
                || !numbered.get(position).role().equals(role)) {
            position++;
        }
        return position + 1;
    }

    private boolean hasBarrier(Scope scope) {
        return Regions.any(
                kernel.body(),
                stmt -> stmt instanceof Barrier barrier && barrier.scope() == scope && barrier.ordersBuffers());
    }

    /** Equal for memories that may share elements. */
    private Object aliasesOf(Memory memory) {
        return memory instanceof Buffer && kernel.buffersOverlap() ? memory.element() : memory;
    }

    /**
     * A second role is the one that a store takes if it changes nothing. In a shared array none does, or a test on
     * constant data would miss the barrier that keeps one tile from overwriting the last.
     */
    List<Role> rolesOf(SharedAccess access) {
        AccessKind kind = access.kind();
        if (kind != AccessKind.STORE && kind != AccessKind.RECORD_STORE) {
            boolean wantsAtomic = kind.isUpdate() || (access.claim() != null && access.needsLongAtomics());
            return List.of(new Role(kind, wantsAtomic && !atomic.contains(access) ? Detail.PLAIN : Detail.NONE));
        }
        return access.memory() instanceof Buffer
                ? List.of(new Role(kind, Detail.NONE), new Role(kind, Detail.SILENT))
                : List.of(new Role(kind, Detail.NONE));
    }

    private static void keepRivals(Map<Role, List<SharedAccess>> byRole) {
        List<Role> all = List.copyOf(byRole.keySet());
        byRole.keySet().removeIf(role -> all.stream().allMatch(other -> role.meeting(other) == Meeting.HARMLESS));
    }

    private List<Level> levelsOf(Memory memory) {
        int localBits = Level.bitsFor(kernel.shape().groupSize());
        int laneBits = hasBarrier(Scope.SUBGROUP) ? Math.min(kernel.shape().subgroupBits(), localBits) : 0;
        List<Level> levels = new ArrayList<>();
        if (memory instanceof Buffer) {
            levels.add(new Level(Span.LAUNCH, siteBits, launchBits(), groupBits));
        }
        if (memory instanceof LocalArray || groupBits > 0) {
            levels.add(new Level(Span.GROUP, siteBits, localBits, laneBits));
        }
        if (laneBits > 0) {
            levels.add(new Level(Span.SUBGROUP, siteBits, laneBits, 0));
        }
        return levels;
    }

    /** The bits of an item's number at the launch's level. */
    int launchBits() {
        return Level.KEY_BITS - 1 - siteBits;
    }

    /** Whether a failure of the watched code is its report of a race, which {@link RaceReport} explains. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isRace(Failure failure) {
        return failure == race;
    }

    /** Picks the element of each run that is watched. */
    Scalar seed() {
        return scalar(0);
    }

    /**
     * This and the next three are the rectangle of items whose accesses to buffers are watched: all, unless a key cannot
     * number them. With {@link #groupBits}, a column is a group.
     */
    Scalar firstColumn() {
        return scalar(1);
    }

    Scalar columns() {
        return scalar(2);
    }

    Scalar firstRow() {
        return scalar(3);
    }

    Scalar rows() {
        return scalar(4);
    }

    private Scalar scalar(int offset) {
        return new Scalar(firstScalar + offset, Type.I32);
    }

    int endOfScalars() {
        return firstScalar + LAUNCH_SCALARS + shadows.size() * Shadow.SCALARS;
    }
}

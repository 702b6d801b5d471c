package dev.sugarcube.runtime.keep;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.runtime.graph.ReplayGuard;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The kept data of a graph. A replay runs on the device alone, so what its launches took from twins must stay as it was. */
final class KeptGraph implements ReplayGuard {
    /** A field, or for null the references of an array or a list. */
    private record Slots(Kept owner, @Nullable Field field) {
        /** A value that changes when they do. */
        @Nullable
        Object state() {
            if (field != null) {
                return FieldContents.read(field, owner.twinWith(field));
            }
            owner.forEachCopy(DeviceCopy::flushOrThrow);
            if (owner.asList != null) {
                owner.asList.flush();
            }
            return owner.relinks;
        }

        boolean have(@Nullable Object earlier) {
            Object now = state();
            return (field == null || field.getType().isPrimitive()) ? Objects.equals(now, earlier) : now == earlier;
        }

        String name() {
            String type = owner.host.getClass().getSimpleName();
            return field == null
                    ? "the elements of a kept " + type
                    : "the field " + field.getName() + " of a kept " + type;
        }
    }

    private final KeptData data;

    /** With whether the graph writes each. */
    private final Map<DeviceCopy, Boolean> copies = new LinkedHashMap<>();

    private final Set<KeptPackings.Packing> packings = new LinkedHashSet<>();
    private final Map<Slots, @Nullable Object> taken = new HashMap<>();

    KeptGraph(KeptData data) {
        this.data = data;
    }

    void uses(KeptPackings.Packing packing) {
        packing.isInGraph = true;
        packings.add(packing);
    }

    void reads(Kept owner, @Nullable Field field) {
        Slots slots = new Slots(owner, field);
        taken.putIfAbsent(slots, slots.state());
    }

    void uses(DeviceCopy copy, boolean writes) {
        copies.merge(copy, writes, Boolean::logicalOr);
    }

    /** Follows each launch. Refuses one that would need the host to pass on what another has written. */
    void requireNoHostBetween() {
        List<DeviceCopy> written = new ArrayList<>(copies.keySet());
        written.removeIf(copy -> !Boolean.TRUE.equals(copies.get(copy)));
        for (DeviceCopy copy : written) {
            if (copies.keySet().stream().anyMatch(copy::isRivalOf)) {
                throw refusal("two of its kernels lay out the same kept data in different ways, and one writes it");
            }
        }
        taken.keySet()
                .forEach(slots -> slots.owner.forEachCopy(copy -> {
                    if (written.contains(copy) && copy.holds(slots.field)) {
                        throw refusal(
                                "one of its kernels writes " + slots.name() + ", which another takes as a constant");
                    }
                }));
    }

    private static SugarcubeException refusal(String reason) {
        return new SugarcubeException("The graph cannot be captured: " + reason + ".\nFix: keep what its kernels write"
                + " in arrays of primitives, or launch them without a graph.");
    }

    @Override
    public void replay(Runnable queue) {
        data.lock.lock();
        try {
            requireKept();
            taken.forEach((slots, state) -> {
                if (!slots.have(state)) {
                    throw new SugarcubeException(
                            "The graph cannot be replayed: since its capture, something has changed " + slots.name()
                                    + ".\nFix: keep what changes in an array of primitives, or"
                                    + " capture the graph again.");
                }
            });
            copies.forEach(DeviceCopy::prepare);
            queue.run();
        } finally {
            data.lock.unlock();
        }
    }

    private void requireKept() {
        boolean isKept = true;
        for (Slots slots : taken.keySet()) {
            isKept &= slots.owner.scopes > 0;
        }
        for (DeviceCopy copy : copies.keySet()) {
            isKept &= copy.isUsable();
        }
        for (KeptPackings.Packing packing : packings) {
            isKept &= !packing.isClosed();
        }
        if (!isKept) {
            throw new SugarcubeException("The graph cannot be replayed: it uses data of a keep scope that has closed,"
                    + " or data whose references have changed.\nFix: capture and replay the graph inside one scope, and"
                    + " capture it again after you replace what it uses.");
        }
    }
}

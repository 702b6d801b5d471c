package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.compiler.frontend.pack.Link;
import dev.sugarcube.compiler.frontend.value.LinkId;
import dev.sugarcube.compiler.frontend.value.TableId;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The part of a {@link SpeculationLog} that says which captured data is packed, and how. */
final class PackingLog {
    /** Each costs an evaluation, also of a kernel that is refused for another reason. */
    private static final int MAX_DECLINED = 4;

    /** The captured objects that are packed, with all that they lead to, because nothing else would do. */
    final Set<Object> required = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Those that are packed so that new data needs no new code. */
    final Set<Object> preferred = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The arrays and lists that an earlier version of the kernel was specialized on, and that have changed. */
    final Set<Object> changed = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The classes that each link has been seen to lead to. */
    final Map<LinkId, Set<Class<?>>> classes = new HashMap<>();

    /** The same, from the data of earlier versions. */
    final Map<LinkId, Set<Class<?>>> earlierClasses = new HashMap<>();

    final Set<TableId.Interned> interned = new HashSet<>();

    /** What the kernel stores in each link. */
    final Map<LinkId, Set<Link.Target>> stores = new HashMap<>();

    /** The links in which a load may find what the kernel has stored. */
    final Set<LinkId> reread = new HashSet<>();

    /** For each segment and buffer, the unit that serves all its accesses. */
    final IdentityHashMap<Object, CapturedSegments.Unit> units = new IdentityHashMap<>();

    final Set<Object> writtenColumns = new HashSet<>();

    /** Whether a copy of a list's elements could go stale, or would be written in place of the list. */
    boolean writesReferences;

    /** Whether the code also provides for classes that the data lacks, and whether the last evaluation did. */
    boolean guessesClasses = true;

    boolean hasGuessed;

    /** The objects whose packing was preferred, and then taken back. */
    final Set<Object> declined = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The packed object whose layout has grown last, and so the first suspect after a refusal. */
    @Nullable
    Object lastUsed;

    boolean hasPreferences = true;

    boolean retreat() {
        if (hasGuessed) {
            hasGuessed = false;
            guessesClasses = false;
        } else if (lastUsed != null && declined.size() < MAX_DECLINED && preferred.remove(lastUsed)) {
            declined.add(lastUsed);
        } else if (!preferred.isEmpty()) {
            preferred.clear();
            hasPreferences = false;
        } else {
            return false;
        }
        return true;
    }
}

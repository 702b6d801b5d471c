package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.counters.CounterType;
import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.frontend.value.Form;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

/** The failed speculations of one kernel. Each new one restarts the evaluation. */
public final class SpeculationLog {
    /** Unwinds an evaluation that must start again. */
    public static final class Restart extends RuntimeException {
        private static final long serialVersionUID = 1;

        public Restart() {
            super(null, null, false, false);
        }
    }

    /** The captured numbers that are needed as constants, and the objects whose numbers all are. */
    public final Set<CapturePath> constants = new HashSet<>();

    /** The arrays whose elements are no constants, because the kernel or the host writes them. */
    public final Set<Object> changingArrays = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The arrays of arrays that cannot be one buffer, because they share a row. */
    final Set<Object> sharingRows = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The types of counter that need one buffer for all, because a counter is captured in two ways. */
    final Set<CounterType> aliasedCounters = new HashSet<>();

    /** The immutable classes whose objects cannot be copied, because the kernel would observe the change of identity. */
    public final Set<Class<?>> withIdentity = new HashSet<>();

    /** For each place that makes a collection, all that has been put in one. */
    public final Map<Site, Form.OneOf> collectionElements = new HashMap<>();

    /** The classes whose objects are copied into collections. */
    public final Set<Class<?>> packedTypes = new HashSet<>();

    /** The methods that print on their way to a {@code throw}, and so need their strings in full. */
    public final Set<JavaMethod> printingBeforeThrow = new HashSet<>();

    /** The methods whose recursion does not end soon enough to be inlined. */
    public final Set<JavaMethod> recursive = new HashSet<>();

    final PackingLog packing = new PackingLog();

    /** Those whose copies would make the kernel too large. They are called as recursive ones are. */
    public final Set<JavaMethod> large = new HashSet<>();

    /** The size of the stack for those, which is less where the kernel's own arrays need the room. */
    public int stackBytes = 8 * 1024;

    /** The codes of what the kernel has turned out to need of its tiles. */
    public final Set<Integer> tileNeeds = new HashSet<>();

    /** Takes back a choice about packing that may have caused a refusal. Returns false if none is left. */
    public boolean retreat() {
        forgetTables();
        return packing.retreat();
    }

    /** Drops what names tables, since the next evaluation may have others. */
    void forgetTables() {
        packing.stores.clear();
        collectionElements.clear();
    }

    /** Adds to one of the sets, and restarts the evaluation if it was not there. */
    public static <T> void restartIfNew(Set<T> known, T fact) {
        if (known.add(fact)) {
            throw new Restart();
        }
    }
}

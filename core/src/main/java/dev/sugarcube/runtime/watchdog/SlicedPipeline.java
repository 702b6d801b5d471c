package dev.sugarcube.runtime.watchdog;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.lower.groups.GridSlices;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Pipeline;
import java.util.LinkedHashMap;

/** A driver's pipeline whose launches can be cut into slices, and what is known of their times. */
public final class SlicedPipeline implements Pipeline {
    private static final int MAX_TIMINGS = 256;

    /** Odd, and larger than any magnitude. */
    private static final long HASH_FACTOR = 0x9E3779B97F4A7C15L;

    final Pipeline loaded;
    final GridSlices slices;
    private final Signature signature;
    private final LinkedHashMap<Long, KernelTiming> timings = new LinkedHashMap<>(4, 0.75f, true);

    public SlicedPipeline(Pipeline loaded, Signature signature, GridSlices slices) {
        this.loaded = loaded;
        this.signature = signature;
        this.slices = slices;
    }

    static SlicedPipeline of(Dispatch dispatch) {
        return (SlicedPipeline) dispatch.pipeline();
    }

    /** Whether the host must read a dispatch's counts to know how long it may take. */
    static boolean needsCountsOnHost(Dispatch dispatch) {
        return dispatch.groups() instanceof Groups.Indirect
                && of(dispatch).slices.loops();
    }

    /** An indirect grid counts as one group. */
    static long groupsOf(Groups groups) {
        return groups instanceof Groups.Counted(int x, int y, int z) ? (long) x * y * z : 1;
    }

    /** The dispatch as the driver takes it, uncut. */
    static Dispatch whole(Dispatch dispatch) {
        SlicedPipeline pipeline = of(dispatch);
        return dispatch.with(pipeline.loaded, pipeline.slices.whole(dispatch.scalars()), dispatch.groups());
    }

    /**
     * One iteration of a loop says nothing of a million, so launches share a timing only if their scalars have like
     * magnitudes.
     */
    KernelTiming timingOf(long[] scalars, long groups, Watchdog watchdog) {
        long key = Long.numberOfLeadingZeros(groups);
        for (Scalar scalar : slices.loopInputs()) {
            key = key * HASH_FACTOR + magnitude(scalar.type(), scalars[scalar.index()]);
        }
        KernelTiming timing = timings.get(key);
        if (timing == null) {
            long trusted = watchdog.firstGroups(signature.groupSize(), slices.loops());
            timing = new KernelTiming(signature.name(), watchdog, Math.min(groups, trusted));
            timings.put(key, timing);
            if (timings.size() > MAX_TIMINGS) {
                timings.pollFirstEntry();
            }
        }
        return timing;
    }

    private static int magnitude(Type type, long bits) {
        if (type == Type.F32 || type == Type.F64) {
            return Math.getExponent(
                    type == Type.F32 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits));
        }
        long value = type == Type.I64 ? bits : (int) bits;
        return value < 0 ? -Long.numberOfLeadingZeros(~value) : Long.numberOfLeadingZeros(value);
    }

    @Override
    public void close() {
        loaded.close();
    }
}

package dev.sugarcube.compiler.frontend;

import dev.sugarcube.compiler.analysis.TileNotes;
import dev.sugarcube.compiler.frontend.capture.CapturePlan;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import java.util.List;
import java.util.Set;

/** A kernel object's code, for every launch whose captures fit the plan. It is the same for all devices. */
public final class Program {
    /** How much of the heap a cache of programs may fill. */
    public static final long HEAP_BUDGET = Math.min(Runtime.getRuntime().maxMemory() / 8, 1L << 29);

    /** So many are kept whatever they weigh. */
    public static final int MIN_KEPT = 64;

    private static final long FIXED_BYTES = 4_000;
    private static final long BYTES_PER_STATEMENT = 400;

    private final Kernel kernel;
    private final Kernel withNotes;
    private final CapturePlan plan;
    private final List<List<Memory>> recordArrays;

    private final boolean fastMath;
    private final TrustedCode trustedCode;
    private final Set<Class<?>> probedClasses;

    Program(
            Kernel kernel,
            CapturePlan plan,
            List<List<Memory>> recordArrays,
            boolean fastMath,
            TrustedCode trustedCode,
            Set<Class<?>> probedClasses) {
        this.recordArrays = recordArrays;
        this.probedClasses = Set.copyOf(probedClasses);
        this.trustedCode = trustedCode;
        this.fastMath = fastMath;
        this.withNotes = kernel;
        this.kernel = new TileNotes(kernel).resolved();
        this.plan = plan;
    }

    public Kernel kernel() {
        return kernel;
    }

    /** The code with its {@link TileNotes}, for analysis only. */
    public Kernel kernelWithNotes() {
        return withNotes;
    }

    /** About how much of the heap it takes, with its analyses and a variant. */
    public long heapBytes() {
        return heapBytes(kernel);
    }

    /** The same for the program that has this kernel. */
    public static long heapBytes(Kernel kernel) {
        long tables = kernel.localArrays().stream()
                .mapToLong(array -> array.table().size())
                .sum();
        return FIXED_BYTES
                + BYTES_PER_STATEMENT * Regions.all(kernel.body(), Stmt.class).size()
                + 4L * Long.BYTES * tables;
    }

    /** The columns of each array of records. */
    public List<List<Memory>> recordArrays() {
        return recordArrays;
    }

    public boolean allowsFastMath() {
        return fastMath;
    }

    public TrustedCode trustedCode() {
        return trustedCode;
    }

    /** What the kernel has found, if it is a {@code ClassProbe}. */
    public Set<Class<?>> probedClasses() {
        return probedClasses;
    }

    public CapturePlan plan() {
        return plan;
    }
}

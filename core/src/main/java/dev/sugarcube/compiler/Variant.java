package dev.sugarcube.compiler;

import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.analysis.ImpliedChecks;
import dev.sugarcube.compiler.frontend.Program;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.arithmetic.FastMath;
import dev.sugarcube.compiler.lower.control.RemoveChecks;
import dev.sugarcube.compiler.lower.memory.StoreLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** A program with a fixed set of its checks left in. It is the same for all devices, and compared by identity. */
public final class Variant {
    private final Kernel kernel;
    private final List<Effect> effects;
    private final boolean canFail;

    private final boolean fastMath;

    private final Footprint reach;
    private final Map<Buffer, StoreReplay> reruns = new ConcurrentHashMap<>();
    private final Map<List<Buffer>, Variant> withLogs = new ConcurrentHashMap<>();

    Variant(Program program, Footprint reach, Predicate<Fail> removed) {
        this(without(removed, program), program.allowsFastMath(), reach);
    }

    private Variant(Kernel kernel, boolean fastMath, Footprint reach) {
        this.kernel = kernel;
        this.fastMath = fastMath;
        this.reach = reach;
        this.effects = Effect.of(kernel);
        this.canFail = Regions.any(kernel.body(), Fail.class::isInstance);
    }

    private static Kernel without(Predicate<Fail> removed, Program program) {
        Kernel exact = RemoveChecks.apply(program.kernel(), removed.or(ImpliedChecks.of(program.kernel())::contains));
        return program.allowsFastMath() ? FastMath.apply(exact) : exact;
    }

    public Footprint reach() {
        return reach;
    }

    /** Takes the buffers that are parameters of ints, which are the same at every launch. */
    public StoreReplay rerun(Buffer buffer, Set<Buffer> params) {
        return reruns.computeIfAbsent(buffer, _ -> new StoreReplay(kernel, buffer, params));
    }

    /** The same code with a {@link StoreLog} of each of the buffers. The logs' effects follow the others, in that order. */
    public Variant withLogsOf(List<Buffer> buffers) {
        return withLogs.computeIfAbsent(buffers, _ -> {
            Map<Buffer, Buffer> logs = new HashMap<>();
            for (Buffer buffer : buffers) {
                logs.put(buffer, new Buffer(effects.getLast().buffer().index() + 1 + logs.size(), Element.INT));
            }
            return new Variant(StoreLog.apply(kernel, logs), fastMath, reach);
        });
    }

    public Kernel kernel() {
        return kernel;
    }

    public List<Effect> effects() {
        return effects;
    }

    public boolean canFail() {
        return canFail;
    }

    /** What the code may assume of a device that was measured so. */
    public Arithmetic assuming(Arithmetic measured) {
        return fastMath ? measured.underFastMath() : measured;
    }
}

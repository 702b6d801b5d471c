package dev.sugarcube.runtime.launch;

import dev.sugarcube.compiler.StoreReplay;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.analysis.Runs;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.fault.Bitmap;
import dev.sugarcube.runtime.stream.Use;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells which elements a launch has stored to, so that their marks can be removed. It knows by the caller's promise, by a
 * log that the kernel has kept, or else by recomputing the indices on the host.
 *
 * @param params the launch's buffers that are parameters of ints
 */
record StoredElements(List<PromisedOutput> outputs, Set<Buffer> params, List<StoreLogBuffer> logs) {
    static final StoredElements NONE = new StoredElements(List.of(), Set.of(), List.of());

    /** The stores of every launch of one variant with these numbers. */
    private record Rerunning(StoreReplay rerun, List<Long> scalars, Map<Buffer, Integer> params, long length)
            implements Runs {
        @Override
        public boolean allMatch(Test test) {
            int[] log = new int[Bitmap.wordsFor(length)];
            rerun.run(scalars.stream().mapToLong(Long::longValue).toArray(), params, log);
            return new Bitmap(log).allMatch(test);
        }
    }

    /** Where the launch stores the count of an output that it writes, if it does. */
    @Nullable
    Use countAmong(Use[] uses) {
        for (PromisedOutput output : outputs) {
            ArrayView count = output.count();
            if (count != null
                    && Arrays.stream(uses).anyMatch(output::isWrittenBy)
                    && Arrays.stream(uses).anyMatch(output::isCountedBy)) {
                return count.reading();
            }
        }
        return null;
    }

    /**
     * Follows the dispatch. A count travels in the last word of the task's fault records, which a graph brings back
     * too.
     */
    void download(List<Command> out, @Nullable Use count, @Nullable Span records) {
        if (count != null || !logs.isEmpty()) {
            out.add(new Barrier());
            logs.forEach(log -> out.add(log.download()));
        }
        if (count != null && records != null) {
            out.add(new Copy(count.span(), records.slice(records.bytes() - Integer.BYTES, Integer.BYTES)));
        }
    }

    /** The count is zero if the launch has brought none back. */
    @Nullable
    Runs promisedOrLogged(int position, Use use, int count) {
        for (StoreLogBuffer log : logs) {
            if (log.position == position) {
                return log;
            }
        }
        List<Runs> promised = outputs.stream()
                .filter(output -> output.isWrittenBy(use))
                .<Runs>map(output -> output.within(use, count))
                .toList();
        return promised.isEmpty() ? null : new Runs.Union(promised);
    }

    /** The uses are in the order of the variant's effects. */
    Runs rerun(Variant variant, long[] scalars, List<Use> uses, int position) {
        List<Effect> effects = variant.effects();
        Buffer buffer = effects.get(position).buffer();
        StoreReplay rerun = variant.storeReplay(buffer, params);
        Map<Buffer, Integer> values = new HashMap<>();
        for (int i = 0; i < effects.size(); i++) {
            Buffer param = effects.get(i).buffer();
            if (params.contains(param) && rerun.reads(param)) {
                values.put(param, uses.get(i).allocation().paramBits());
            }
        }
        return new Rerunning(
                rerun,
                Arrays.stream(rerun.relevant(scalars)).boxed().toList(),
                values,
                uses.get(position).bytes() / buffer.element().bytes());
    }
}

package dev.sugarcube.kernels.segments;

import dev.sugarcube.kernels.scan.ScanKernel;
import java.io.Serializable;

/** What takes the results of combining segments. */
public sealed interface Results<T> {
    interface Sink<T> extends Serializable {
        void accept(int segment, T total);
    }

    /** Each segment's total. All first get the identity, which the empty ones keep. */
    record Totals<T>(Sink<T> sink) implements Results<T> {}

    /**
     * Each element's prefixes within its segment.
     *
     * @param overwritesSource whether the sink may change what the source gives for the same index
     */
    record Prefixes<T>(ScanKernel.Sink<T> sink, boolean overwritesSource) implements Results<T> {}
}

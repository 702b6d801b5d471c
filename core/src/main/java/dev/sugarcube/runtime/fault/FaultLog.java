package dev.sugarcube.runtime.fault;

import dev.sugarcube.compiler.ir.abi.FaultRecord;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.runtime.pool.Block;
import dev.sugarcube.runtime.pool.Pools;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** One {@link FaultRecord} for each launch of a batch that can fault, on the device and copied to the host. */
public final class FaultLog {
    public static final long RECORD_BYTES = 4 * FaultRecord.INTS;

    private final Block onDevice;
    private final Block onHost;
    public final int capacity;

    private boolean isClean;

    public FaultLog(Pools pools, int capacity) {
        this.capacity = capacity;
        this.onDevice = pools.takeFaultLog(capacity * RECORD_BYTES);
        try {
            this.onHost = pools.takeHost(Storage.Kind.DOWNLOAD, capacity * RECORD_BYTES);
        } catch (RuntimeException e) {
            onDevice.release();
            throw e;
        }
    }

    /** Whether every record on the device is known to be zero. */
    public boolean isClean() {
        return isClean;
    }

    public void setClean(boolean isClean) {
        this.isClean = isClean;
    }

    public Command clear() {
        return new Fill(onDevice.span(), 0);
    }

    public Span records(int first, int count) {
        return recordsIn(onDevice, first, count);
    }

    public static Span recordsIn(Block log, int first, int count) {
        return log.span().slice(first * RECORD_BYTES, count * RECORD_BYTES);
    }

    public Command download(int records) {
        long bytes = records * RECORD_BYTES;
        return new Copy(onDevice.span().slice(0, bytes), onHost.span().slice(0, bytes));
    }

    public MemorySegment downloaded() {
        return onHost.span().host();
    }

    /** A record's ints, or null if no item has claimed it. */
    public static int @Nullable [] read(MemorySegment downloaded, int index) {
        long start = index * RECORD_BYTES;
        return downloaded.get(ValueLayout.JAVA_INT_UNALIGNED, start + 4L * FaultRecord.CLAIMED) == 0
                ? null
                : downloaded.asSlice(start, RECORD_BYTES).toArray(ValueLayout.JAVA_INT_UNALIGNED);
    }

    /** The last int of the record before the one at an index. */
    public static int wordBefore(MemorySegment downloaded, int index) {
        return downloaded.get(ValueLayout.JAVA_INT_UNALIGNED, index * RECORD_BYTES - Integer.BYTES);
    }

    public void release() {
        onDevice.release();
        onHost.release();
    }
}

package dev.sugarcube.runtime.launch;

import dev.sugarcube.compiler.analysis.Runs;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.runtime.fault.Bitmap;
import dev.sugarcube.runtime.memory.Allocator;
import dev.sugarcube.runtime.pool.Block;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Use;
import java.lang.foreign.ValueLayout;
import java.util.List;

/** The memory of one launch's {@link dev.sugarcube.compiler.lower.memory.StoreLog}, on the device and on the host. */
final class StoreLogBuffer implements Runs {
    /** The position of the use whose stores it logs. */
    final int position;

    final Use use;
    private final Block onHost;

    /** Adds its allocation to the temporaries. */
    StoreLogBuffer(Allocator allocator, int position, long elements, List<Allocation> temporaries) {
        Allocation bits = allocator.allocate(Element.INT, Bitmap.wordsFor(elements), true, false);
        temporaries.add(bits);
        this.position = position;
        this.use = new Use(bits, 0, bits.bytes(), true, true, false);
        this.onHost = allocator.takeHost(Storage.Kind.DOWNLOAD, bits.bytes());
    }

    Copy download() {
        return new Copy(use.span(), downloaded());
    }

    private Span downloaded() {
        return onHost.span().slice(0, use.bytes());
    }

    /** Called once the launch has finished, and before {@link #release}. */
    @Override
    public boolean allMatch(Test test) {
        return new Bitmap(downloaded().host().toArray(ValueLayout.JAVA_INT_UNALIGNED)).allMatch(test);
    }

    /** The caller holds the lock. */
    void release() {
        onHost.release();
    }
}

package dev.sugarcube;

import dev.sugarcube.driver.Storage;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.DeviceRuntime;
import dev.sugarcube.runtime.stream.Use;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The driver's buffer and offset of a device array, for use with another native library. The memory stays in place
 * until this is closed, even if the array is closed first. Finish the other library's work on it before closing this,
 * unless that is on the {@linkplain Device#nativeHandles() stream} of a {@code cuda} device.
 */
public final class NativeBuffer implements AutoCloseable {
    private final DeviceRuntime runtime;
    private final Use use;
    private final AtomicBoolean closed = new AtomicBoolean();

    NativeBuffer(DeviceRuntime runtime, Use use) {
        this.runtime = runtime;
        this.use = use;
    }

    /** A {@code VkBuffer}, a {@code WGPUBuffer} or the {@code CUdeviceptr} of an allocation, which other arrays may share. */
    public long handle() {
        return storage().handle();
    }

    /**
     * The first element's {@code CUdeviceptr} or {@code VkDeviceAddress}.
     *
     * @throws SugarcubeException on {@code wgpu}, which hides addresses
     */
    public long address() {
        long start = storage().address();
        if (start == 0) {
            throw new SugarcubeException(
                    "The device " + runtime + " hides addresses.\nFix: use handle() and offset().");
        }
        return start + offset();
    }

    private Storage storage() {
        if (closed.get()) {
            throw new SugarcubeException("The native buffer is closed.\nFix: keep it open while its handle is in use.");
        }
        runtime.lock().requireOpen();
        return use.span().storage();
    }

    /** Where the array starts in the buffer, in bytes. */
    public long offset() {
        return use.span().offset();
    }

    public long byteSize() {
        return use.span().bytes();
    }

    /** Lets Sugarcube move or free the memory again. Closing twice does nothing. */
    @Override
    public void close() {
        Headroom.requireLesserStack();
        if (!closed.getAndSet(true)) {
            runtime.arrays().takeBack(use.allocation());
        }
    }
}

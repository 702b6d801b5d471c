package dev.sugarcube.testing;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.testing.DriverCalls.Call;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.lwjgl.system.MemoryUtil;

/** Untyped bytes, which hold rubbish when they are new and once they are closed. */
final class FakeStorage extends FakeResource implements Storage {
    private static final byte FRESH = 0x5A;
    private static final byte FREED = 0x6B;

    /** Larger storage is left untouched, so that it takes memory only where a test writes. */
    private static final long MAX_SOLID_BYTES = 8 << 20;

    final Kind kind;
    final Element element;
    final MemorySegment bytes;
    final int heap;
    private final long handle;
    private final @Nullable Arena hollow;

    @SuppressWarnings("restricted")
    FakeStorage(FakeBackend backend, Kind kind, Element element, long size, int heap, long handle) {
        super(backend, kind + " storage of " + size + " bytes");
        this.kind = kind;
        this.element = element;
        this.heap = heap;
        this.handle = handle;
        this.hollow = size > MAX_SOLID_BYTES ? Arena.ofShared() : null;
        if (hollow != null) {
            this.bytes = MemorySegment.ofAddress(MemoryUtil.nmemAllocChecked(size))
                    .reinterpret(size, hollow, segment -> MemoryUtil.nmemFree(segment.address()));
            return;
        }
        this.bytes = kind == Kind.PINNED
                ? Arena.ofAuto().allocate(size, Long.BYTES)
                : MemorySegment.ofArray(new long[Math.toIntExact(size / Long.BYTES)]);
        bytes.fill(FRESH);
    }

    @Override
    public MemorySegment host() {
        return backend.calls.exclusively("host", () -> {
            backend.calls.begin(Call.MAP);
            requireOpen();
            backend.calls.check(kind != Kind.DEVICE, "device storage was mapped");
            backend.calls.check(
                    !(backend.limits.exclusiveStaging() && isInFlight()), this + " was mapped while in flight");
            return bytes;
        });
    }

    @Override
    public long handle() {
        return handle;
    }

    @Override
    public void close() {
        super.close();
        if (hollow == null) {
            bytes.fill(FREED);
        } else {
            hollow.close();
        }
    }
}

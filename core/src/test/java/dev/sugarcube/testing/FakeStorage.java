package dev.sugarcube.testing;

import dev.sugarcube.driver.Storage;
import dev.sugarcube.ir.Element;
import dev.sugarcube.testing.DriverCalls.Call;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Untyped bytes, which hold rubbish when they are new and once they are closed. */
final class FakeStorage extends FakeResource implements Storage {
    private static final byte FRESH = 0x5A;
    private static final byte FREED = 0x6B;

    final Kind kind;
    final Element element;
    final MemorySegment bytes;
    private final long handle;

    FakeStorage(FakeBackend backend, Kind kind, Element element, long size, long handle) {
        super(backend, kind + " storage of " + size + " bytes");
        this.kind = kind;
        this.element = element;
        this.handle = handle;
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
        bytes.fill(FREED);
    }
}

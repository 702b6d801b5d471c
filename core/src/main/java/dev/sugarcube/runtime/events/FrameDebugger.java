package dev.sugarcube.runtime.events;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Makes each submission a frame for RenderDoc, which otherwise waits for a window to be drawn. */
@SuppressWarnings("restricted")
public final class FrameDebugger {
    public static final FrameDebugger NONE = new FrameDebugger(null);

    private record Api(MethodHandle start, MethodHandle end) {}

    // From renderdoc_app.h: the version whose table is wanted, and positions in that table.
    private static final int VERSION_1_1_2 = 10102;
    private static final int START_FRAME_CAPTURE = 19;
    private static final int END_FRAME_CAPTURE = 21;

    private static final int RTLD_NOW = 2;
    private static final int RTLD_NOLOAD = 4;

    /** RenderDoc captures one frame at a time in a process. */
    private static final ReentrantLock CAPTURING = new ReentrantLock();

    private final @Nullable Api api;

    private FrameDebugger(@Nullable Api api) {
        this.api = api;
    }

    /** The RenderDoc that has been injected into this process, or {@link #NONE}. This never loads it. */
    public static FrameDebugger attached() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment getApi = findEntryPoint(arena);
            MemorySegment table = arena.allocate(ADDRESS);
            if (getApi.address() == 0
                    || (int) call(
                                    link(getApi, FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS)),
                                    VERSION_1_1_2,
                                    table)
                            != 1) {
                return NONE;
            }
            MemorySegment functions = table.get(ADDRESS, 0).reinterpret((END_FRAME_CAPTURE + 1) * ADDRESS.byteSize());
            return new FrameDebugger(new Api(
                    link(
                            functions.getAtIndex(ADDRESS, START_FRAME_CAPTURE),
                            FunctionDescriptor.ofVoid(ADDRESS, ADDRESS)),
                    link(
                            functions.getAtIndex(ADDRESS, END_FRAME_CAPTURE),
                            FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS))));
        }
    }

    private static MemorySegment findEntryPoint(Arena arena) {
        String system = System.getProperty("os.name");
        boolean isWindows = system.startsWith("Windows");
        if (!isWindows && !system.equals("Linux")) {
            return MemorySegment.NULL;
        }
        SymbolLookup loader = isWindows
                ? SymbolLookup.libraryLookup("kernel32", arena)
                : Linker.nativeLinker().defaultLookup();
        MemorySegment library = (MemorySegment)
                (isWindows
                        ? call(
                                link(loader.findOrThrow("GetModuleHandleA"), FunctionDescriptor.of(ADDRESS, ADDRESS)),
                                arena.allocateFrom("renderdoc.dll"))
                        : call(
                                link(loader.findOrThrow("dlopen"), FunctionDescriptor.of(ADDRESS, ADDRESS, JAVA_INT)),
                                arena.allocateFrom("librenderdoc.so"),
                                RTLD_NOW | RTLD_NOLOAD));
        MethodHandle find = link(
                loader.findOrThrow(isWindows ? "GetProcAddress" : "dlsym"),
                FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS));
        return library.address() == 0
                ? library
                : (MemorySegment) call(find, library, arena.allocateFrom("RENDERDOC_GetAPI"));
    }

    private static MethodHandle link(MemorySegment function, FunctionDescriptor descriptor) {
        return Linker.nativeLinker().downcallHandle(function, descriptor);
    }

    private static Object call(MethodHandle function, Object... arguments) {
        try {
            return function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new LinkageError("A call to RenderDoc failed", e);
        }
    }

    /** Makes a submission, and returns its ticket. */
    public long frame(LongSupplier submission) {
        if (api == null) {
            return submission.getAsLong();
        }
        CAPTURING.lock();
        try {
            // Nulls stand for whichever device and window the process has.
            call(api.start(), MemorySegment.NULL, MemorySegment.NULL);
            try {
                return submission.getAsLong();
            } finally {
                call(api.end(), MemorySegment.NULL, MemorySegment.NULL);
            }
        } finally {
            CAPTURING.unlock();
        }
    }
}

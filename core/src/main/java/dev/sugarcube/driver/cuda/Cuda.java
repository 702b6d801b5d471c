package dev.sugarcube.driver.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.emit.ptx.PtxTarget;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/** The library of NVIDIA's driver, loaded and initialised. Arguments are pointers, handles and integers, as longs. */
@SuppressWarnings("restricted")
final class Cuda {
    private static final String INSTALL = "\nFix: install NVIDIA's driver, version 525 or later; no toolkit is needed.";

    private final Map<Api, MemorySegment> functions = new EnumMap<>(Api.class);
    private final int version;

    /**
     * One shape serves every function, because linking each would take milliseconds of the start-up. Where CUDA runs,
     * an integer of any width takes a whole register or stack slot, and a function ignores surplus arguments.
     */
    private static final class Downcall {
        static final int ARITY = 15;
        static final MethodHandle HANDLE = Linker.nativeLinker()
                .downcallHandle(FunctionDescriptor.of(
                        ValueLayout.JAVA_INT,
                        Collections.nCopies(ARITY, JAVA_LONG).toArray(new MemoryLayout[0])));
    }

    /** Loads a file, given by its path or by its name on the system's library path. */
    Cuda(String file) {
        SymbolLookup library;
        try {
            library = SymbolLookup.libraryLookup(file, Arena.global());
        } catch (IllegalArgumentException e) {
            throw new SugarcubeException("NVIDIA's library " + file + " cannot be loaded." + INSTALL, e);
        }
        String missing = null;
        for (Api function : Api.values()) {
            Optional<MemorySegment> found = library.find(function.symbol);
            if (found.isPresent()) {
                functions.put(function, found.get());
            } else if (missing == null) {
                missing = function.symbol;
            }
        }
        if (missing != null) {
            throw new SugarcubeException(file + " is too old or not NVIDIA's: it lacks " + missing + "." + INSTALL);
        }
        requireStarted(file, attempt(Api.INIT, 0));
        version = (int) get(Api.DRIVER_GET_VERSION);
        if (version < PtxTarget.OLDEST_DRIVER) {
            throw new SugarcubeException("NVIDIA's driver is for CUDA " + version / 1000 + "." + version % 1000 / 10
                    + ", and 12.0 is the oldest that will do." + INSTALL);
        }
    }

    private void requireStarted(String file, int result) {
        if (result == Status.STUB_LIBRARY.value) {
            throw new SugarcubeException(file + " is the toolkit's stub, which runs nothing.\nFix: take its folder off"
                    + " the library path, and install NVIDIA's driver.");
        } else if (result == Status.NO_DEVICE.value) {
            throw noDevice();
        } else if (result == Status.SYSTEM_DRIVER_MISMATCH.value) {
            throw new SugarcubeException(file + " and NVIDIA's kernel module are of different versions.\nFix: restart"
                    + " the machine after an update of the driver.");
        } else if (result != 0) {
            throw new SugarcubeException(describe(Api.INIT, result) + ".\nFix: see whether nvidia-smi works.");
        }
    }

    static SugarcubeException noDevice() {
        return new SugarcubeException("NVIDIA's driver finds no GPU.\nFix: see whether nvidia-smi lists one, and"
                + " whether CUDA_VISIBLE_DEVICES hides it.");
    }

    /** As in 12010 for CUDA 12.1. */
    int version() {
        return version;
    }

    /** Calls a function and returns its {@code CUresult}. */
    int attempt(Api function, long... arguments) {
        long[] a = Arrays.copyOf(arguments, Downcall.ARITY);
        try {
            return (int) Downcall.HANDLE.invokeExact(
                    requireNonNull(functions.get(function)),
                    a[0],
                    a[1],
                    a[2],
                    a[3],
                    a[4],
                    a[5],
                    a[6],
                    a[7],
                    a[8],
                    a[9],
                    a[10],
                    a[11],
                    a[12],
                    a[13],
                    a[14]);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            throw new AssertionError("A C function cannot throw", checked);
        }
    }

    /** Calls a function, and throws if it fails. */
    void call(Api function, long... arguments) {
        check(function, attempt(function, arguments));
    }

    /**
     * Calls a function whose first parameter points to its output, with the arguments after that. An output of 32 bits
     * comes in the low half.
     */
    long get(Api function, long... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment output = arena.allocate(JAVA_LONG);
            long[] all = new long[arguments.length + 1];
            all[0] = output.address();
            System.arraycopy(arguments, 0, all, 1, arguments.length);
            call(function, all);
            return output.get(JAVA_LONG, 0);
        }
    }

    /** Gives back a handle. That fails only on a lost device, whose loss another call reports. */
    void release(Api function, long handle) {
        var _ = attempt(function, handle);
    }

    void check(Api function, int result) {
        if (result == 0) {
            return;
        }
        String problem = describe(function, result);
        if (result == Status.OUT_OF_MEMORY.value) {
            throw new DeviceMemoryException(function.symbol + " ran out of memory");
        } else if (result == Status.LAUNCH_TIMEOUT.value) {
            throw new DeviceLostException(
                    problem + ".\nFix: start a new process, since CUDA refuses all further work in this one.");
        } else if (Status.isSticky(result)) {
            throw new DeviceLostException(problem + ". CUDA may refuse all further work until the process restarts.");
        }
        throw new SugarcubeException(problem + ".\nFix: update the GPU's driver, or open another device.");
    }

    String describe(Api function, int result) {
        return function.symbol + " returned " + text(Api.GET_ERROR_NAME, result) + " ("
                + text(Api.GET_ERROR_STRING, result) + ")";
    }

    private String text(Api function, int result) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment output = arena.allocate(JAVA_LONG);
            return attempt(function, result, output.address()) != 0
                    ? "error " + result
                    : view(output.get(JAVA_LONG, 0), Integer.MAX_VALUE).getString(0);
        }
    }

    static MemorySegment view(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }
}

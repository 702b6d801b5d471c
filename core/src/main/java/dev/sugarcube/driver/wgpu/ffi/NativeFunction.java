package dev.sugarcube.driver.wgpu.ffi;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A C function that takes and returns longs: pointers, integers of any width, and the address of a struct that goes by
 * value. It is a record because the JIT trusts a record's fields, so a call through a constant is a direct one.
 *
 * <p>No call is linked as critical, since any of wgpu's may report an error by calling back into Java.
 */
@SuppressWarnings("restricted")
public record NativeFunction(MethodHandle handle) {
    private static final int ARITY = 6;

    /** With a null result, the function returns nothing and a call gives zero. A float comes as its bits. */
    public static NativeFunction at(MemorySegment address, @Nullable MemoryLayout result, MemoryLayout... parameters) {
        FunctionDescriptor descriptor =
                result == null ? FunctionDescriptor.ofVoid(parameters) : FunctionDescriptor.of(result, parameters);
        MethodHandle handle = java.lang.foreign.Linker.nativeLinker().downcallHandle(address, descriptor);
        for (int i = 0; i < parameters.length; i++) {
            if (parameters[i] instanceof StructLayout struct) {
                handle = MethodHandles.filterArguments(handle, i, viewOf(struct));
            }
        }
        if (ValueLayout.JAVA_FLOAT.equals(result)) {
            handle = MethodHandles.filterReturnValue(
                    handle, find(Float.class, "floatToRawIntBits", int.class, float.class));
        }
        List<Class<?>> longs = Collections.nCopies(ARITY, long.class);
        handle = MethodHandles.dropArguments(handle, parameters.length, longs.subList(parameters.length, ARITY));
        return new NativeFunction(
                MethodHandles.explicitCastArguments(handle, MethodType.methodType(long.class, longs)));
    }

    private static MethodHandle viewOf(StructLayout struct) {
        MethodHandle view = find(NativeFunction.class, "view", MemorySegment.class, long.class, long.class);
        return MethodHandles.insertArguments(view, 1, struct.byteSize());
    }

    private static MethodHandle find(Class<?> owner, String name, Class<?> result, Class<?>... parameters) {
        try {
            return MethodHandles.lookup().findStatic(owner, name, MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    public static MemorySegment view(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    long call() {
        return call(0, 0, 0, 0, 0, 0);
    }

    public long call(long a) {
        return call(a, 0, 0, 0, 0, 0);
    }

    public long call(long a, long b) {
        return call(a, b, 0, 0, 0, 0);
    }

    public long call(long a, long b, long c) {
        return call(a, b, c, 0, 0, 0);
    }

    public long call(long a, long b, long c, long d) {
        return call(a, b, c, d, 0, 0);
    }

    public long call(long a, long b, long c, long d, long e) {
        return call(a, b, c, d, e, 0);
    }

    public long call(long a, long b, long c, long d, long e, long f) {
        try {
            return (long) handle.invokeExact(a, b, c, d, e, f);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            throw new AssertionError("A C function cannot throw", checked);
        }
    }
}

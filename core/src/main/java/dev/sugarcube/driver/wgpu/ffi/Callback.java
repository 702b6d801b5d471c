package dev.sugarcube.driver.wgpu.ffi;

import dev.sugarcube.driver.Struct;
import dev.sugarcube.headroom.Headroom;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A way for wgpu to reach a listener. Its user data is a number, not an address, so a call that comes after
 * {@link #close} is harmless.
 */
public final class Callback implements AutoCloseable {
    /** Runs on whichever thread is inside wgpu, perhaps under its locks, so it must neither block nor call wgpu. */
    public interface Listener {
        void hear(Event event);
    }

    /**
     * What wgpu has said.
     *
     * @param code a status, or the type of an error
     * @param value the new device, or the second user data
     */
    public record Event(int code, long value, String message) {}

    /** The C signatures. Each has one stub, made at first use and kept for good. */
    public enum Shape {
        DEVICE_READY("deviceReady"),
        MAPPED("mapped"),
        SCOPE_POPPED("scopePopped"),
        WORK_DONE("workDone"),
        DEVICE_TROUBLE("deviceTrouble"),
        LOGGED("logged");

        private final String method;

        Shape(String method) {
            this.method = method;
        }

        public long stub() {
            return STUBS.computeIfAbsent(this, _ -> link(method));
        }
    }

    private static final Map<Shape, Long> STUBS = new ConcurrentHashMap<>();
    private static final Map<Long, Listener> LISTENERS = new ConcurrentHashMap<>();
    private static final AtomicLong IDS = new AtomicLong();

    public final long id = IDS.incrementAndGet();

    public Callback(Listener listener) {
        LISTENERS.put(id, listener);
    }

    /** Makes a call that takes the address of a callback's struct, and runs {@code meanwhile} until it is answered. */
    public static Event ask(Shape shape, LongConsumer call, Runnable meanwhile) {
        CompletableFuture<Event> answer = new CompletableFuture<>();
        try (Callback callback = new Callback(answer::complete);
                Arena arena = Arena.ofConfined()) {
            call.accept(callback.info(shape, arena).address());
            while (!answer.isDone()) {
                meanwhile.run();
            }
            return answer.join();
        }
    }

    public Struct.Instance info(Shape shape, Arena arena) {
        return Structs.CALLBACK_INFO
                .allocate(arena)
                .set("mode", Code.CALLBACK_MODE_ALLOW_SPONTANEOUS)
                .set("callback", shape.stub())
                .set("userdata1", id);
    }

    @Override
    public void close() {
        LISTENERS.remove(id);
    }

    @SuppressWarnings("restricted")
    private static long link(String name) {
        Method method = Arrays.stream(Callback.class.getDeclaredMethods())
                .filter(candidate -> candidate.getName().equals(name))
                .findFirst()
                .orElseThrow();
        MemoryLayout[] parameters = Arrays.stream(method.getParameterTypes())
                .map(type -> type == int.class
                        ? ValueLayout.JAVA_INT
                        : type == long.class ? ValueLayout.JAVA_LONG : Structs.STRING_VIEW.layout())
                .toArray(MemoryLayout[]::new);
        try {
            MethodHandle target = MethodHandles.lookup().unreflect(method);
            return java.lang.foreign.Linker.nativeLinker()
                    .upcallStub(target, FunctionDescriptor.ofVoid(parameters), Arena.global())
                    .address();
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    static void deviceReady(int status, long device, MemorySegment message, long id, long unused) {
        deliver(id, status, device, message);
    }

    static void mapped(int status, MemorySegment message, long id, long value) {
        deliver(id, status, value, message);
    }

    static void scopePopped(int status, int errorType, MemorySegment message, long id, long value) {
        deliver(id, errorType, value, message);
    }

    static void workDone(int status, long id, long value) {
        deliver(id, status, value, null);
    }

    public static void deviceTrouble(long device, int type, MemorySegment message, long id, long value) {
        deliver(id, type, value, message);
    }

    static void logged(int level, MemorySegment message, long id) {
        deliver(id, level, 0, message);
    }

    /** An error that left an upcall would end the JVM, and wgpu says nothing twice, so this waits for heap. */
    private static void deliver(long id, int code, long value, @Nullable MemorySegment message) {
        while (true) {
            try {
                tell(id, code, value, message);
                return;
            } catch (OutOfMemoryError _) {
                Headroom.awaitHeap();
            }
        }
    }

    private static void tell(long id, int code, long value, @Nullable MemorySegment message) {
        Listener listener = LISTENERS.get(id);
        if (listener != null) {
            String text = message == null ? "" : new Struct.Instance(Structs.STRING_VIEW, message).text("");
            listener.hear(new Event(code, value, text.strip()));
        }
    }
}

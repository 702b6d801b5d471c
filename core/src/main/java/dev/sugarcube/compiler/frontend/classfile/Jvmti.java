package dev.sugarcube.compiler.frontend.classfile;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.sugarcube.Kernel1D;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks the JVM what code it runs, through its tool interface. That needs native access, but no agent. */
public final class Jvmti {
    private static final int VERSION = 0x3001_0200;

    /** The bits of can_get_bytecodes, can_get_source_file_name, can_get_line_numbers and can_get_constant_pool. */
    private static final long CAPABILITIES = 1L << 3 | 1L << 11 | 1L << 12 | 1L << 35;

    /** The numbers of jvmti.h, which count from one. */
    private static final int DEALLOCATE = 47;

    private static final int GET_CLASS_STATUS = 49;
    private static final int GET_SOURCE_FILE_NAME = 50;
    private static final int GET_CLASS_METHODS = 52;
    private static final int GET_METHOD_NAME = 64;
    private static final int GET_METHOD_MODIFIERS = 66;
    private static final int GET_MAX_LOCALS = 68;
    private static final int GET_LINE_NUMBER_TABLE = 70;
    private static final int GET_BYTECODES = 75;
    private static final int ADD_CAPABILITIES = 142;
    private static final int GET_CONSTANT_POOL = 146;

    private static final int STATUS_PREPARED = 2;
    private static final int ERROR_ABSENT_INFORMATION = 101;
    private static final int LINE_ENTRY_BYTES = 16;

    /** Made on first use, which is on a thread of its own. */
    private static final class Connection {
        static final @Nullable Jvmti JVMTI = hasNativeAccess() ? connect() : null;

        /** A constant, so that the JIT compiler makes one load of a read. */
        static final @Nullable Field REDEFINITIONS = JVMTI == null ? null : JVMTI.redefinitions;
    }

    private final Jni jni = new Jni();
    private final long env;

    /** The JVM's count for each class. Its event for a redefinition would call back at the loading of every class. */
    private final Field redefinitions = Class.class.getDeclaredField("classRedefinedCount");

    private Jvmti(Arena arena) throws NoSuchFieldException {
        env = jni.environment(arena, VERSION);
        long wanted = arena.allocateFrom(JAVA_LONG, CAPABILITIES, 0).address();
        if (env == 0 || call(ADD_CAPABILITIES, wanted, 0, 0, 0) != 0) {
            throw new IllegalArgumentException("This JVM does not give out bytecode");
        }
        jni.setAccessible(arena, redefinitions);
    }

    private static @Nullable Jvmti connect() {
        try (Arena arena = Arena.ofConfined()) {
            return new Jvmti(arena);
        } catch (IllegalArgumentException | UnsupportedOperationException | NoSuchFieldException e) {
            System.getLogger("dev.sugarcube.compilation")
                    .log(
                            System.Logger.Level.WARNING,
                            "This JVM cannot be asked what code it runs, so kernels rely on class files: " + e);
            return null;
        }
    }

    /** Without a flag the JVM warns once here, which is better than compiling code that it may not be running. */
    @SuppressWarnings("restricted")
    private static boolean hasNativeAccess() {
        try {
            var _ = MemorySegment.NULL.reinterpret(0);
            return true;
        } catch (IllegalCallerException _) {
            return false;
        }
    }

    /** Connects and reads a first class while a device is being opened, which hides those milliseconds. */
    public static void connectInBackground() {
        Thread.ofPlatform()
                .name("sugarcube-jvmti")
                .inheritInheritableThreadLocals(false)
                // A launch meets any failure again, and reports it.
                .uncaughtExceptionHandler((_, _) -> {})
                .start(() -> ClassCode.of(Kernel1D.class));
    }

    /** Null if the JVM denies native access or has no such interface. */
    static @Nullable Jvmti get() {
        return Connection.JVMTI;
    }

    public static boolean isAvailable() {
        return get() != null;
    }

    /**
     * Lets reflection use one member whose package is not open, and returns false if the JVM denies native access. It costs
     * microseconds once, and later reads cost what those of any field do.
     */
    public static boolean open(AccessibleObject member) {
        if (member.trySetAccessible()) {
            return true;
        }
        Jvmti jvmti = get();
        if (jvmti != null) {
            try (Arena arena = Arena.ofConfined()) {
                jvmti.jni.setAccessible(arena, member);
            }
        }
        return jvmti != null;
    }

    /** A number that grows when an agent or a debugger redefines the class. Call it only if {@link #get} gave an instance. */
    static int redefinitions(Class<?> type) {
        try {
            return requireNonNull(Connection.REDEFINITIONS).getInt(type);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field was opened on connecting", e);
        }
    }

    /** The class as the JVM has it now, which links it. */
    LoadedClass read(Class<?> type) {
        try (Arena arena = Arena.ofConfined()) {
            long out = arena.allocate(3 * Long.BYTES, Long.BYTES).address();
            long reference = jni.reference(arena, type);
            try {
                link(type, reference, out);
                while (true) {
                    int before = redefinitions(type);
                    LoadedClass loaded = read(reference, before, out);
                    if (redefinitions(type) == before) {
                        return loaded;
                    }
                }
            } finally {
                jni.delete(arena, reference);
            }
        }
    }

    /** Reflection links a class without initializing it. It then loads the fields' types, which may be missing. */
    private void link(Class<?> type, long reference, long out) {
        try {
            if (!isLinked(reference, out)) {
                var _ = type.getFields();
            }
        } catch (LinkageError e) {
            if (!isLinked(reference, out)) {
                throw e;
            }
        }
    }

    private boolean isLinked(long type, long out) {
        require(GET_CLASS_STATUS, type, out, 0, 0);
        return (Jni.intAt(out) & STATUS_PREPARED) != 0;
    }

    private LoadedClass read(long type, int redefinitions, long out) {
        require(GET_CONSTANT_POOL, type, out, out + 8, out + 16);
        int poolCount = Jni.intAt(out);
        byte[] pool = take(Jni.longAt(out + 16), Jni.intAt(out + 8));
        String source = has(GET_SOURCE_FILE_NAME, type, out, 0) ? takeText(Jni.longAt(out)) : null;
        require(GET_CLASS_METHODS, type, out, out + 8, 0);
        int count = Jni.intAt(out);
        long ids = Jni.longAt(out + 8);
        List<LoadedClass.Method> methods = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            methods.add(method(Jni.longAt(ids + (long) i * Long.BYTES), out));
        }
        free(ids);
        return new LoadedClass(poolCount, pool, methods, source, redefinitions);
    }

    private LoadedClass.Method method(long id, long out) {
        require(GET_METHOD_NAME, id, out, out + 8, 0);
        String name = takeText(Jni.longAt(out));
        String descriptor = takeText(Jni.longAt(out + 8));
        require(GET_METHOD_MODIFIERS, id, out, 0, 0);
        int flags = Jni.intAt(out);
        byte[] code = {};
        if ((flags & (Modifier.ABSTRACT | Modifier.NATIVE)) == 0) {
            require(GET_BYTECODES, id, out, out + 8, 0);
            code = take(Jni.longAt(out + 8), Jni.intAt(out));
        }
        return new LoadedClass.Method(id, name, descriptor, flags, code);
    }

    /** Of a method that has code, and whose class is reachable. */
    int maxLocals(LoadedClass.Method method) {
        try (Arena arena = Arena.ofConfined()) {
            long out = arena.allocate(JAVA_LONG).address();
            require(GET_MAX_LOCALS, method.id(), out, 0, 0);
            return Jni.intAt(out);
        }
    }

    /** Of a method that has code, and whose class is reachable. */
    List<LoadedClass.Line> lines(LoadedClass.Method method) {
        List<LoadedClass.Line> lines = new ArrayList<>();
        try (Arena arena = Arena.ofConfined()) {
            long out = arena.allocate(2 * Long.BYTES, Long.BYTES).address();
            if (has(GET_LINE_NUMBER_TABLE, method.id(), out, out + 8)) {
                long table = Jni.longAt(out + 8);
                for (int i = 0; i < Jni.intAt(out); i++) {
                    long entry = table + (long) i * LINE_ENTRY_BYTES;
                    lines.add(new LoadedClass.Line((int) Jni.longAt(entry), Jni.intAt(entry + 8)));
                }
                free(table);
            }
        }
        return lines;
    }

    private byte[] take(long address, int count) {
        byte[] bytes = Jni.bytesAt(address, count);
        free(address);
        return bytes;
    }

    private String takeText(long address) {
        byte[] text = Jni.textAt(address);
        free(address);
        return LoadedClass.decode(text);
    }

    private void free(long address) {
        require(DEALLOCATE, address, 0, 0, 0);
    }

    /** Asks for debug information, and returns whether the class has it. */
    private boolean has(int function, long first, long second, long third) {
        int error = call(function, first, second, third, 0);
        if (error != 0 && error != ERROR_ABSENT_INFORMATION) {
            throw failure(function, error);
        }
        return error == 0;
    }

    private void require(int function, long first, long second, long third, long fourth) {
        int error = call(function, first, second, third, fourth);
        if (error != 0) {
            throw failure(function, error);
        }
    }

    private int call(int function, long first, long second, long third, long fourth) {
        return (int) Jni.call(Jni.function(env, function - 1), env, first, second, third, fourth);
    }

    private static Refusal failure(int function, int error) {
        return new Refusal(
                "The JVM does not say what code it runs: JVMTI's function " + function + " gives the error " + error,
                "launch while the JVM is not exiting and has memory left.");
    }
}

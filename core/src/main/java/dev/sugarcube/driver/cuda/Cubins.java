package dev.sugarcube.driver.cuda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.EnumMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns PTX into machine code with the compiler inside NVIDIA's driver. Only its linker hands the result out. */
final class Cubins {
    private static final int LOG_BYTES = 8192;
    private static final Pattern SPECIFIC_TARGET = Pattern.compile("^\\.target sm_(\\d+)a\\b", Pattern.MULTILINE);

    private Cubins() {}

    /** The context is current. The name is for messages. */
    static byte[] assemble(Cuda cuda, byte[] ptx, String name) {
        if (needsWholeProgram(ptx)) {
            return ptx;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment log = arena.allocate(LOG_BYTES + 1);
            long link = startLink(cuda, ptx, log, arena);
            try {
                MemorySegment text = arena.allocate(ptx.length + 1L).copyFrom(MemorySegment.ofArray(ptx));
                MemorySegment start = arena.allocate(JAVA_LONG);
                MemorySegment size = arena.allocate(JAVA_LONG);
                long label = arena.allocateFrom("kernel.ptx").address();
                cuda.call(
                        Api.LINK_ADD_DATA,
                        link,
                        Code.JIT_INPUT_PTX.value(),
                        text.address(),
                        text.byteSize(),
                        label,
                        0,
                        0,
                        0);
                cuda.call(Api.LINK_COMPLETE, link, start.address(), size.address());
                return Cuda.view(start.get(JAVA_LONG, 0), size.get(JAVA_LONG, 0))
                        .toArray(JAVA_BYTE);
            } catch (SugarcubeException e) {
                throw explained(e, name, log);
            } finally {
                cuda.release(Api.LINK_DESTROY, link);
            }
        }
    }

    /** Returns a module of what {@link #assemble} has made. The context is current. */
    static long load(Cuda cuda, byte[] assembled, String name) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment image =
                    arena.allocate(assembled.length + 1L, Long.BYTES).copyFrom(MemorySegment.ofArray(assembled));
            if (!needsWholeProgram(assembled)) {
                return cuda.get(Api.MODULE_LOAD_DATA, image.address());
            }
            MemorySegment log = arena.allocate(LOG_BYTES + 1);
            Map<Code, Long> options = optionsWith(log);
            try {
                return cuda.get(
                        Api.MODULE_LOAD_DATA_EX,
                        image.address(),
                        options.size(),
                        keysOf(options, arena),
                        valuesOf(options, arena));
            } catch (SugarcubeException e) {
                throw explained(e, name, log);
            }
        }
    }

    /**
     * Code for the linker is relocatable, and there the compiler ignores a warpgroup's requests for registers. Such PTX is
     * compiled as it is loaded, and only the driver's own cache keeps the result.
     */
    private static boolean needsWholeProgram(byte[] code) {
        return code.length > 0
                && code[0] == '/'
                && new String(code, StandardCharsets.ISO_8859_1).contains("setmaxnreg.");
    }

    private static SugarcubeException explained(SugarcubeException e, String name, MemorySegment log) {
        return e instanceof DeviceLostException || e instanceof DeviceMemoryException
                ? e
                : new SugarcubeException(
                        "NVIDIA's compiler refused the kernel " + name + ": "
                                + log.getString(0).strip() + "\n" + e.getMessage(),
                        e);
    }

    /** The options must last as long as the link, which writes to them. */
    private static long startLink(Cuda cuda, byte[] ptx, MemorySegment log, Arena arena) {
        Map<Code, Long> options = optionsWith(log);
        // The context's own target lacks the instructions that only one architecture has.
        Matcher specific = SPECIFIC_TARGET.matcher(new String(ptx, StandardCharsets.ISO_8859_1));
        if (specific.find()) {
            options.put(
                    Code.JIT_TARGET, Code.COMPUTE_ACCELERATED_TARGET_BASE.value() + Long.parseLong(specific.group(1)));
        }
        MemorySegment link = arena.allocate(JAVA_LONG);
        cuda.call(Api.LINK_CREATE, options.size(), keysOf(options, arena), valuesOf(options, arena), link.address());
        return link.get(JAVA_LONG, 0);
    }

    private static Map<Code, Long> optionsWith(MemorySegment log) {
        Map<Code, Long> options = new EnumMap<>(Code.class);
        options.put(Code.JIT_ERROR_LOG_BUFFER, log.address());
        options.put(Code.JIT_ERROR_LOG_BUFFER_SIZE_BYTES, (long) LOG_BYTES);
        options.put(Code.JIT_GENERATE_LINE_INFO, 1L);
        return options;
    }

    private static long keysOf(Map<Code, Long> options, Arena arena) {
        return arena.allocateFrom(
                        JAVA_INT,
                        options.keySet().stream().mapToInt(Code::value).toArray())
                .address();
    }

    private static long valuesOf(Map<Code, Long> options, Arena arena) {
        return arena.allocateFrom(
                        JAVA_LONG,
                        options.values().stream().mapToLong(Long::longValue).toArray())
                .address();
    }
}

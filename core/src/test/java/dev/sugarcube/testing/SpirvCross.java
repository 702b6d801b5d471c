package dev.sugarcube.testing;

import static java.util.stream.Collectors.joining;
import static org.lwjgl.util.spvc.Spvc.SPVC_BACKEND_GLSL;
import static org.lwjgl.util.spvc.Spvc.SPVC_BACKEND_MSL;
import static org.lwjgl.util.spvc.Spvc.SPVC_CAPTURE_MODE_TAKE_OWNERSHIP;
import static org.lwjgl.util.spvc.Spvc.SPVC_COMPILER_OPTION_GLSL_VERSION;
import static org.lwjgl.util.spvc.Spvc.SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS;
import static org.lwjgl.util.spvc.Spvc.SPVC_COMPILER_OPTION_MSL_FIXED_SUBGROUP_SIZE;
import static org.lwjgl.util.spvc.Spvc.SPVC_COMPILER_OPTION_MSL_PLATFORM;
import static org.lwjgl.util.spvc.Spvc.SPVC_COMPILER_OPTION_MSL_REPLACE_RECURSIVE_INPUTS;
import static org.lwjgl.util.spvc.Spvc.SPVC_COMPILER_OPTION_MSL_VERSION;
import static org.lwjgl.util.spvc.Spvc.SPVC_MSL_PLATFORM_MACOS;
import static org.lwjgl.util.spvc.Spvc.SPVC_SUCCESS;
import static org.lwjgl.util.spvc.Spvc.spvc_compiler_compile;
import static org.lwjgl.util.spvc.Spvc.spvc_compiler_create_compiler_options;
import static org.lwjgl.util.spvc.Spvc.spvc_compiler_install_compiler_options;
import static org.lwjgl.util.spvc.Spvc.spvc_compiler_options_set_uint;
import static org.lwjgl.util.spvc.Spvc.spvc_context_create_compiler;
import static org.lwjgl.util.spvc.Spvc.spvc_context_destroy;
import static org.lwjgl.util.spvc.Spvc.spvc_context_get_last_error_string;
import static org.lwjgl.util.spvc.Spvc.spvc_context_parse_spirv;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;
import org.lwjgl.util.spvc.Spvc;

/** SPIRV-Cross, with which MoltenVK turns SPIR-V into Metal's language. */
public final class SpirvCross {
    /** Those that MoltenVK sets for a kernel without descriptors, on Apple's GPUs under macOS 15, which has Metal 3.2. */
    private static final Map<Integer, Integer> METAL = Map.of(
            SPVC_COMPILER_OPTION_MSL_PLATFORM, SPVC_MSL_PLATFORM_MACOS,
            SPVC_COMPILER_OPTION_MSL_VERSION, 3_02_00,
            SPVC_COMPILER_OPTION_MSL_FIXED_SUBGROUP_SIZE, 32,
            SPVC_COMPILER_OPTION_MSL_REPLACE_RECURSIVE_INPUTS, 1);

    private static final Map<Integer, Integer> GLSL =
            Map.of(SPVC_COMPILER_OPTION_GLSL_VERSION, 460, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, 1);

    /** The translator has refused a module. */
    public static final class TranslationException extends RuntimeException {
        TranslationException(String reason) {
            super(reason);
        }
    }

    static {
        LwjglLibraries.load(Spvc::getLibrary);
    }

    private final long context;

    private SpirvCross(long context) {
        this.context = context;
    }

    public static String toMetal(byte[] module) {
        return translate(module, SPVC_BACKEND_MSL, METAL);
    }

    static String toGlsl(byte[] module) {
        return translate(module, SPVC_BACKEND_GLSL, GLSL)
                .lines()
                .map(SpirvCross::mendExchange)
                .collect(joining("\n"));
    }

    /** In GLSL, and not in Metal's language, SPIRV-Cross fails to dereference the pointer of a compare-and-exchange. */
    private static String mendExchange(String line) {
        int end = line.indexOf("atomicCompSwap(");
        if (end < 0) {
            return line;
        }
        for (int depth = 0; depth > 1 || line.charAt(end) != ','; end++) {
            depth += line.charAt(end) == '(' ? 1 : line.charAt(end) == ')' ? -1 : 0;
        }
        boolean isInArray = line.charAt(end - 1) == ']';
        return isInArray ? line : line.substring(0, end) + ".value" + line.substring(end);
    }

    private static String translate(byte[] module, int language, Map<Integer, Integer> settings) {
        long context = new SpirvCross(0).create(Spvc::spvc_context_create);
        ByteBuffer words = MemoryUtil.memAlloc(module.length).put(0, module);
        try {
            return new SpirvCross(context).compile(words, language, settings);
        } finally {
            MemoryUtil.memFree(words);
            spvc_context_destroy(context);
        }
    }

    private String compile(ByteBuffer words, int language, Map<Integer, Integer> settings) {
        long parsed = create(handle ->
                spvc_context_parse_spirv(context, words.asIntBuffer(), words.capacity() / Integer.BYTES, handle));
        long compiler = create(handle ->
                spvc_context_create_compiler(context, language, parsed, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, handle));
        long options = create(handle -> spvc_compiler_create_compiler_options(compiler, handle));
        settings.forEach((option, value) -> check(spvc_compiler_options_set_uint(options, option, value)));
        check(spvc_compiler_install_compiler_options(compiler, options));
        return MemoryUtil.memUTF8(create(text -> spvc_compiler_compile(compiler, text)));
    }

    private long create(ToIntFunction<PointerBuffer> call) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            PointerBuffer handle = stack.mallocPointer(1);
            check(call.applyAsInt(handle));
            return handle.get(0);
        }
    }

    private void check(int result) {
        if (result != SPVC_SUCCESS) {
            throw new TranslationException(context == 0 ? "no memory" : spvc_context_get_last_error_string(context));
        }
    }
}

package dev.sugarcube.testing;

import static org.lwjgl.util.shaderc.Shaderc.shaderc_compilation_status_success;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_compile_into_spv;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_compile_options_initialize;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_compile_options_set_target_env;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_compiler_initialize;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_compute_shader;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_env_version_vulkan_1_2;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_result_get_bytes;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_result_get_compilation_status;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_result_get_error_message;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_result_release;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_target_env_vulkan;

import java.nio.ByteBuffer;
import org.lwjgl.system.MemoryUtil;
import org.lwjgl.util.shaderc.Shaderc;

/** Compiles GLSL to SPIR-V with shaderc, unoptimised. */
final class Glsl {
    static {
        LwjglLibraries.load(Shaderc::getLibrary);
    }

    private static final long COMPILER = shaderc_compiler_initialize();
    private static final long OPTIONS = shaderc_compile_options_initialize();

    static {
        shaderc_compile_options_set_target_env(OPTIONS, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
    }

    private Glsl() {}

    static byte[] compile(String glsl) {
        ByteBuffer source = MemoryUtil.memUTF8(glsl, false);
        ByteBuffer main = MemoryUtil.memUTF8("main");
        long result = shaderc_compile_into_spv(COMPILER, source, shaderc_compute_shader, main, main, OPTIONS);
        try {
            if (shaderc_result_get_compilation_status(result) != shaderc_compilation_status_success) {
                throw new AssertionError(shaderc_result_get_error_message(result) + glsl);
            }
            ByteBuffer words = shaderc_result_get_bytes(result);
            byte[] module = new byte[words.remaining()];
            words.get(module);
            return module;
        } finally {
            shaderc_result_release(result);
            MemoryUtil.memFree(main);
            MemoryUtil.memFree(source);
        }
    }
}

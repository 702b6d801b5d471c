package dev.sugarcube.compiler.emit.spirv;

/** Operand values from the SPIR-V and GLSL.std.450 specifications. */
final class Spec {
    static final int MAGIC = 0x07230203;
    static final int VERSION_1_5 = 0x00010500;

    static final int CAPABILITY_SHADER = 1;
    static final int CAPABILITY_FLOAT64 = 10;
    static final int CAPABILITY_FLOAT16 = 9;
    static final int CAPABILITY_VULKAN_MEMORY_MODEL = 5345;
    static final int CAPABILITY_VULKAN_MEMORY_MODEL_DEVICE_SCOPE = 5346;
    static final int CAPABILITY_COOPERATIVE_MATRIX = 6022;
    static final int CAPABILITY_MATRIX_CONVERSIONS = 5431;
    static final int CAPABILITY_BFLOAT16 = 5116;
    static final int CAPABILITY_BFLOAT16_MATRIX = 5118;
    static final int CAPABILITY_INT64 = 11;
    static final int CAPABILITY_INT64_ATOMICS = 12;
    static final int CAPABILITY_INT16 = 22;
    static final int CAPABILITY_INT8 = 39;
    static final int CAPABILITY_SUBGROUPS = 61;
    static final int CAPABILITY_SUBGROUP_BALLOT = 64;
    static final int CAPABILITY_SUBGROUP_SHUFFLE = 65;
    static final int CAPABILITY_STORAGE_16_BIT = 4433;
    static final int CAPABILITY_STORAGE_8_BIT = 4448;
    static final int CAPABILITY_DENORM_PRESERVE = 4464;
    static final int CAPABILITY_SIGNED_ZERO_INF_NAN_PRESERVE = 4466;
    static final int CAPABILITY_ROUNDING_MODE_RTE = 4467;
    static final int CAPABILITY_BUFFER_ADDRESSES = 5347;
    static final int CAPABILITY_DOT_PRODUCT_OF_PACKED_BYTES = 6018;
    static final int CAPABILITY_DOT_PRODUCT = 6019;
    static final int CAPABILITY_ATOMIC_FLOAT32_ADD = 6033;
    static final int CAPABILITY_ATOMIC_FLOAT64_ADD = 6034;

    static final String EXTENSION_COOPERATIVE_MATRIX = "SPV_KHR_cooperative_matrix";
    static final String EXTENSION_COOPERATIVE_MATRIX_2 = "SPV_NV_cooperative_matrix2";
    static final String EXTENSION_BFLOAT16 = "SPV_KHR_bfloat16";
    static final String EXTENSION_ATOMIC_FLOAT_ADD = "SPV_EXT_shader_atomic_float_add";
    static final String EXTENSION_INTEGER_DOT_PRODUCT = "SPV_KHR_integer_dot_product";
    static final String EXTENSION_SUBGROUP_CONTROL_FLOW = "SPV_KHR_subgroup_uniform_control_flow";

    static final int ADDRESSING_PHYSICAL_STORAGE_BUFFER = 5348;
    static final int MEMORY_MODEL_GLSL450 = 1;
    static final int MEMORY_MODEL_VULKAN = 3;
    static final int EXECUTION_MODEL_COMPUTE = 5;

    static final int MODE_LOCAL_SIZE = 17;
    static final int MODE_SUBGROUP_CONTROL_FLOW = 4421;
    static final int MODE_DENORM_PRESERVE = 4459;
    static final int MODE_SIGNED_ZERO_INF_NAN_PRESERVE = 4461;
    static final int MODE_ROUNDING_RTE = 4462;

    static final int STORAGE_INPUT = 1;
    static final int STORAGE_WORKGROUP = 4;
    static final int STORAGE_PRIVATE = 6;
    static final int STORAGE_FUNCTION = 7;
    static final int STORAGE_PUSH_CONSTANT = 9;
    static final int STORAGE_PHYSICAL_BUFFER = 5349;

    static final int DECORATION_BLOCK = 2;
    static final int DECORATION_BUILT_IN = 11;
    static final int DECORATION_COHERENT = 23;
    static final int DECORATION_OFFSET = 35;
    static final int DECORATION_NO_CONTRACTION = 42;

    static final int BUILT_IN_NUM_WORKGROUPS = 24;
    static final int BUILT_IN_WORKGROUP_ID = 26;
    static final int BUILT_IN_LOCAL_INVOCATION_ID = 27;
    static final int BUILT_IN_SUBGROUP_LOCAL_INVOCATION_ID = 41;

    static final int ACCESS_ALIGNED = 2;
    static final int ACCESS_NON_PRIVATE = 0x20;
    static final int MATRIX_LEFT = 0;
    static final int MATRIX_RIGHT = 1;
    static final int MATRIX_SUMS = 2;
    static final int MATRIX_ROW_MAJOR = 0;
    static final int MATRIX_COLUMN_MAJOR = 1;
    static final int MATRICES_ALL_SIGNED = 0xF;
    static final int ENCODING_BFLOAT16 = 0;
    static final int SCOPE_DEVICE = 1;
    static final int SCOPE_WORKGROUP = 2;
    static final int SCOPE_SUBGROUP = 3;
    static final int SEMANTICS_RELAXED = 0;
    static final int SEMANTICS_ACQUIRE_RELEASE = 0x8;
    static final int SEMANTICS_UNIFORM_MEMORY = 0x40;
    static final int SEMANTICS_WORKGROUP_MEMORY = 0x100;
    static final int SEMANTICS_MAKE_AVAILABLE = 0x2000;
    static final int SEMANTICS_MAKE_VISIBLE = 0x4000;
    static final int CONTROL_NONE = 0;
    static final int PACKED_BYTES = 0;

    static final int GLSL_ROUND_EVEN = 2;
    static final int GLSL_F_ABS = 4;
    static final int GLSL_FLOOR = 8;
    static final int GLSL_CEIL = 9;
    static final int GLSL_SIN = 13;
    static final int GLSL_COS = 14;
    static final int GLSL_EXP2 = 29;
    static final int GLSL_LOG2 = 30;
    static final int GLSL_SQRT = 31;
    static final int GLSL_INVERSE_SQRT = 32;
    static final int GLSL_F_MIN = 37;
    static final int GLSL_U_MIN = 38;
    static final int GLSL_S_MIN = 39;
    static final int GLSL_F_MAX = 40;
    static final int GLSL_S_MAX = 42;
    static final int GLSL_FMA = 50;
    static final int GLSL_FIND_LOWEST_BIT = 73;
    static final int GLSL_FIND_HIGHEST_BIT = 75;
    static final int GLSL_PACK_HALF_2X16 = 58;
    static final int GLSL_UNPACK_HALF_2X16 = 62;

    private Spec() {}
}

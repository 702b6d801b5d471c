package dev.sugarcube.driver.wgpu.ffi;

import dev.sugarcube.driver.Struct;
import java.util.Arrays;

/** The enum values and flags of wgpu's headers that the driver uses. */
public enum Code implements Struct.Constant {
    STYPE_SHADER_SOURCE_WGSL("WGPUSType_ShaderSourceWGSL", 2),
    STYPE_INSTANCE_EXTRAS("WGPUSType_InstanceExtras", 0x30006),
    INSTANCE_BACKEND_PRIMARY("WGPUInstanceBackend_Primary", 0x2D),
    INSTANCE_FLAG_DEFAULT("WGPUInstanceFlag_Default", 0),
    INSTANCE_FLAG_DEBUG("WGPUInstanceFlag_Debug", 1),
    INSTANCE_FLAG_VALIDATION("WGPUInstanceFlag_Validation", 2),
    DX12_COMPILER_DXC("WGPUDx12Compiler_Dxc", 2),
    DXC_SHADER_MODEL_6_7("WGPUDxcMaxShaderModel_V6_7", 7),
    LOG_LEVEL_OFF("WGPULogLevel_Off", 0),
    LOG_LEVEL_ERROR("WGPULogLevel_Error", 1),
    ADAPTER_TYPE_DISCRETE_GPU("WGPUAdapterType_DiscreteGPU", 1),
    ADAPTER_TYPE_INTEGRATED_GPU("WGPUAdapterType_IntegratedGPU", 2),
    ADAPTER_TYPE_CPU("WGPUAdapterType_CPU", 3),
    BACKEND_TYPE_METAL("WGPUBackendType_Metal", 5),
    NATIVE_FEATURE_SHADER_F64("WGPUNativeFeature_ShaderF64", 0x3001D),
    NATIVE_FEATURE_SUBGROUP("WGPUNativeFeature_Subgroup", 0x30021),
    NATIVE_FEATURE_SHADER_INT64("WGPUNativeFeature_ShaderInt64", 0x30026),
    CALLBACK_MODE_ALLOW_SPONTANEOUS("WGPUCallbackMode_AllowSpontaneous", 3),
    REQUEST_DEVICE_STATUS_SUCCESS("WGPURequestDeviceStatus_Success", 1),
    MAP_ASYNC_STATUS_SUCCESS("WGPUMapAsyncStatus_Success", 1),
    ERROR_FILTER_VALIDATION("WGPUErrorFilter_Validation", 1),
    ERROR_FILTER_OUT_OF_MEMORY("WGPUErrorFilter_OutOfMemory", 2),
    ERROR_TYPE_NO_ERROR("WGPUErrorType_NoError", 1),
    ERROR_TYPE_OUT_OF_MEMORY("WGPUErrorType_OutOfMemory", 3),
    BUFFER_USAGE_MAP_READ("WGPUBufferUsage_MapRead", 0x1),
    BUFFER_USAGE_MAP_WRITE("WGPUBufferUsage_MapWrite", 0x2),
    BUFFER_USAGE_COPY_SRC("WGPUBufferUsage_CopySrc", 0x4),
    BUFFER_USAGE_COPY_DST("WGPUBufferUsage_CopyDst", 0x8),
    BUFFER_USAGE_UNIFORM("WGPUBufferUsage_Uniform", 0x40),
    BUFFER_USAGE_STORAGE("WGPUBufferUsage_Storage", 0x80),
    BUFFER_USAGE_INDIRECT("WGPUBufferUsage_Indirect", 0x100),
    BUFFER_USAGE_QUERY_RESOLVE("WGPUBufferUsage_QueryResolve", 0x200),
    FEATURE_SHADER_F16("WGPUFeatureName_ShaderF16", 0xA),
    FEATURE_TIMESTAMP_QUERY("WGPUFeatureName_TimestampQuery", 3),
    QUERY_TYPE_TIMESTAMP("WGPUQueryType_Timestamp", 2),
    MAP_MODE_READ("WGPUMapMode_Read", 1),
    MAP_MODE_WRITE("WGPUMapMode_Write", 2),
    SHADER_STAGE_COMPUTE("WGPUShaderStage_Compute", 4),
    BUFFER_BINDING_TYPE_UNIFORM("WGPUBufferBindingType_Uniform", 2),
    BUFFER_BINDING_TYPE_STORAGE("WGPUBufferBindingType_Storage", 3);

    final String nameInC;
    public final int value;

    Code(String nameInC, int value) {
        this.nameInC = nameInC;
        this.value = value;
    }

    @Override
    public int value() {
        return value;
    }

    public static long flags(Code... flags) {
        return Arrays.stream(flags).mapToLong(flag -> flag.value).reduce(0, (a, b) -> a | b);
    }
}

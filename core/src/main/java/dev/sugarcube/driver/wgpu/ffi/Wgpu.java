package dev.sugarcube.driver.wgpu.ffi;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/**
 * The functions of wgpu-native that the driver calls, each with its result and then its parameters. This class must not
 * be touched before the library is loaded.
 *
 * <p>Submitting, polling, getting a mapped range and releasing a device abort the process if they fail. All the others
 * report to an {@code ErrorTrap}.
 */
public final class Wgpu {
    private static final MemoryLayout POINTER = ValueLayout.JAVA_LONG;
    private static final MemoryLayout U64 = ValueLayout.JAVA_LONG;
    private static final MemoryLayout U32 = ValueLayout.JAVA_INT;
    private static final MemoryLayout CALLBACK = Structs.CALLBACK_INFO.layout();

    /** A struct of one integer, which every 64-bit platform returns as it does the integer. */
    private static final MemoryLayout FUTURE = U64;

    public static final NativeFunction CREATE_INSTANCE = link("wgpuCreateInstance", POINTER, POINTER);
    public static final NativeFunction INSTANCE_ENUMERATE_ADAPTERS =
            link("wgpuInstanceEnumerateAdapters", U64, POINTER, POINTER, POINTER);
    public static final NativeFunction INSTANCE_ADD_REF = link("wgpuInstanceAddRef", null, POINTER);
    public static final NativeFunction INSTANCE_RELEASE = link("wgpuInstanceRelease", null, POINTER);
    public static final NativeFunction SET_LOG_CALLBACK = link("wgpuSetLogCallback", null, POINTER, POINTER);
    public static final NativeFunction SET_LOG_LEVEL = link("wgpuSetLogLevel", null, U32);

    public static final NativeFunction ADAPTER_GET_INFO = link("wgpuAdapterGetInfo", U32, POINTER, POINTER);
    public static final NativeFunction ADAPTER_INFO_FREE_MEMBERS =
            link("wgpuAdapterInfoFreeMembers", null, Structs.ADAPTER_INFO.layout());
    public static final NativeFunction ADAPTER_GET_LIMITS = link("wgpuAdapterGetLimits", U32, POINTER, POINTER);
    public static final NativeFunction ADAPTER_HAS_FEATURE = link("wgpuAdapterHasFeature", U32, POINTER, U32);
    public static final NativeFunction ADAPTER_REQUEST_DEVICE =
            link("wgpuAdapterRequestDevice", FUTURE, POINTER, POINTER, CALLBACK);
    public static final NativeFunction ADAPTER_ADD_REF = link("wgpuAdapterAddRef", null, POINTER);
    public static final NativeFunction ADAPTER_RELEASE = link("wgpuAdapterRelease", null, POINTER);

    public static final NativeFunction DEVICE_GET_LIMITS = link("wgpuDeviceGetLimits", U32, POINTER, POINTER);
    public static final NativeFunction DEVICE_HAS_FEATURE = link("wgpuDeviceHasFeature", U32, POINTER, U32);
    public static final NativeFunction DEVICE_GET_QUEUE = link("wgpuDeviceGetQueue", POINTER, POINTER);
    public static final NativeFunction DEVICE_POLL = link("wgpuDevicePoll", U32, POINTER, U32, POINTER);
    public static final NativeFunction DEVICE_PUSH_ERROR_SCOPE = link("wgpuDevicePushErrorScope", null, POINTER, U32);
    public static final NativeFunction DEVICE_POP_ERROR_SCOPE =
            link("wgpuDevicePopErrorScope", FUTURE, POINTER, CALLBACK);
    public static final NativeFunction CREATE_BUFFER = link("wgpuDeviceCreateBuffer", POINTER, POINTER, POINTER);
    public static final NativeFunction CREATE_SHADER_MODULE =
            link("wgpuDeviceCreateShaderModule", POINTER, POINTER, POINTER);
    public static final NativeFunction CREATE_BIND_GROUP_LAYOUT =
            link("wgpuDeviceCreateBindGroupLayout", POINTER, POINTER, POINTER);
    public static final NativeFunction CREATE_PIPELINE_LAYOUT =
            link("wgpuDeviceCreatePipelineLayout", POINTER, POINTER, POINTER);
    public static final NativeFunction CREATE_COMPUTE_PIPELINE =
            link("wgpuDeviceCreateComputePipeline", POINTER, POINTER, POINTER);
    public static final NativeFunction CREATE_BIND_GROUP = link("wgpuDeviceCreateBindGroup", POINTER, POINTER, POINTER);
    public static final NativeFunction CREATE_COMMAND_ENCODER =
            link("wgpuDeviceCreateCommandEncoder", POINTER, POINTER, POINTER);
    public static final NativeFunction DEVICE_ADD_REF = link("wgpuDeviceAddRef", null, POINTER);
    public static final NativeFunction DEVICE_RELEASE = link("wgpuDeviceRelease", null, POINTER);

    public static final NativeFunction BUFFER_MAP_ASYNC =
            link("wgpuBufferMapAsync", FUTURE, POINTER, U64, U64, U64, CALLBACK);
    public static final NativeFunction BUFFER_GET_MAPPED_RANGE =
            link("wgpuBufferGetMappedRange", POINTER, POINTER, U64, U64);
    public static final NativeFunction BUFFER_GET_CONST_MAPPED_RANGE =
            link("wgpuBufferGetConstMappedRange", POINTER, POINTER, U64, U64);
    public static final NativeFunction BUFFER_UNMAP = link("wgpuBufferUnmap", null, POINTER);
    public static final NativeFunction BUFFER_RELEASE = link("wgpuBufferRelease", null, POINTER);

    public static final NativeFunction SHADER_MODULE_RELEASE = link("wgpuShaderModuleRelease", null, POINTER);
    public static final NativeFunction BIND_GROUP_LAYOUT_RELEASE = link("wgpuBindGroupLayoutRelease", null, POINTER);
    public static final NativeFunction PIPELINE_LAYOUT_RELEASE = link("wgpuPipelineLayoutRelease", null, POINTER);
    public static final NativeFunction COMPUTE_PIPELINE_RELEASE = link("wgpuComputePipelineRelease", null, POINTER);
    public static final NativeFunction BIND_GROUP_RELEASE = link("wgpuBindGroupRelease", null, POINTER);

    public static final NativeFunction ENCODER_BEGIN_COMPUTE_PASS =
            link("wgpuCommandEncoderBeginComputePass", POINTER, POINTER, POINTER);
    public static final NativeFunction ENCODER_COPY =
            link("wgpuCommandEncoderCopyBufferToBuffer", null, POINTER, POINTER, U64, POINTER, U64, U64);
    public static final NativeFunction ENCODER_CLEAR_BUFFER =
            link("wgpuCommandEncoderClearBuffer", null, POINTER, POINTER, U64, U64);
    public static final NativeFunction ENCODER_FINISH = link("wgpuCommandEncoderFinish", POINTER, POINTER, POINTER);
    public static final NativeFunction ENCODER_RELEASE = link("wgpuCommandEncoderRelease", null, POINTER);
    public static final NativeFunction COMMAND_BUFFER_RELEASE = link("wgpuCommandBufferRelease", null, POINTER);

    public static final NativeFunction PASS_SET_PIPELINE =
            link("wgpuComputePassEncoderSetPipeline", null, POINTER, POINTER);
    public static final NativeFunction PASS_SET_BIND_GROUP =
            link("wgpuComputePassEncoderSetBindGroup", null, POINTER, U32, POINTER, U64, POINTER);
    public static final NativeFunction PASS_DISPATCH =
            link("wgpuComputePassEncoderDispatchWorkgroups", null, POINTER, U32, U32, U32);
    public static final NativeFunction PASS_DISPATCH_INDIRECT =
            link("wgpuComputePassEncoderDispatchWorkgroupsIndirect", null, POINTER, POINTER, U64);
    public static final NativeFunction PASS_END = link("wgpuComputePassEncoderEnd", null, POINTER);
    public static final NativeFunction PASS_RELEASE = link("wgpuComputePassEncoderRelease", null, POINTER);

    public static final NativeFunction QUEUE_WRITE_BUFFER =
            link("wgpuQueueWriteBuffer", null, POINTER, POINTER, U64, POINTER, U64);
    public static final NativeFunction QUEUE_SUBMIT = link("wgpuQueueSubmit", null, POINTER, U64, POINTER);
    public static final NativeFunction QUEUE_ON_SUBMITTED_WORK_DONE =
            link("wgpuQueueOnSubmittedWorkDone", FUTURE, POINTER, CALLBACK);
    public static final NativeFunction QUEUE_RELEASE = link("wgpuQueueRelease", null, POINTER);

    public static final NativeFunction CREATE_QUERY_SET = link("wgpuDeviceCreateQuerySet", POINTER, POINTER, POINTER);
    public static final NativeFunction ENCODER_RESOLVE_QUERY_SET =
            link("wgpuCommandEncoderResolveQuerySet", null, POINTER, POINTER, U32, U32, POINTER, U64);
    public static final NativeFunction QUEUE_GET_TIMESTAMP_PERIOD =
            link("wgpuQueueGetTimestampPeriod", ValueLayout.JAVA_FLOAT, POINTER);
    public static final NativeFunction QUERY_SET_RELEASE = link("wgpuQuerySetRelease", null, POINTER);

    private Wgpu() {}

    private static NativeFunction link(String name, @Nullable MemoryLayout result, MemoryLayout... parameters) {
        return NativeFunction.at(WgpuLibrary.function(name), result, parameters);
    }
}

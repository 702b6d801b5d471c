package dev.sugarcube.driver.wgpu.ffi;

import dev.sugarcube.driver.Struct;

/** The structs of wgpu's headers that the driver uses. */
public final class Structs {
    public static final Struct STRING_VIEW =
            Struct.named("WGPUStringView").longs("data", "length").build();

    static final Struct CHAINED_STRUCT =
            Struct.named("WGPUChainedStruct").longs("next").ints("sType").build();

    /** All callbacks but that for uncaptured errors come in structs of this shape. */
    static final Struct CALLBACK_INFO = Struct.named("WGPUBufferMapCallbackInfo")
            .longs("nextInChain")
            .ints("mode")
            .longs("callback", "userdata1", "userdata2")
            .build();

    static final Struct UNCAPTURED_ERROR_CALLBACK_INFO = Struct.named("WGPUUncapturedErrorCallbackInfo")
            .longs("nextInChain", "callback", "userdata1", "userdata2")
            .build();

    static final Struct INSTANCE_CAPABILITIES = Struct.named("WGPUInstanceCapabilities")
            .longs("nextInChain")
            .ints("timedWaitAnyEnable")
            .longs("timedWaitAnyMaxCount")
            .build();

    public static final Struct INSTANCE_DESCRIPTOR = Struct.named("WGPUInstanceDescriptor")
            .longs("nextInChain")
            .nested(INSTANCE_CAPABILITIES, "features")
            .build();

    public static final Struct INSTANCE_EXTRAS = Struct.named("WGPUInstanceExtras")
            .nested(CHAINED_STRUCT, "chain")
            .longs("backends", "flags")
            .ints("dx12ShaderCompiler", "gles3MinorVersion", "glFenceBehaviour")
            .nested(STRING_VIEW, "dxcPath")
            .ints("dxcMaxShaderModel", "dx12PresentationSystem")
            .longs("budgetForDeviceCreation", "budgetForDeviceLoss")
            .build();

    public static final Struct ADAPTER_INFO = Struct.named("WGPUAdapterInfo")
            .longs("nextInChain")
            .nested(STRING_VIEW, "vendor", "architecture", "device", "description")
            .ints("backendType", "adapterType", "vendorID", "deviceID")
            .build();

    public static final Struct LIMITS = Struct.named("WGPULimits")
            .longs("nextInChain")
            .ints(
                    "maxTextureDimension1D",
                    "maxTextureDimension2D",
                    "maxTextureDimension3D",
                    "maxTextureArrayLayers",
                    "maxBindGroups",
                    "maxBindGroupsPlusVertexBuffers",
                    "maxBindingsPerBindGroup",
                    "maxDynamicUniformBuffersPerPipelineLayout",
                    "maxDynamicStorageBuffersPerPipelineLayout",
                    "maxSampledTexturesPerShaderStage",
                    "maxSamplersPerShaderStage",
                    "maxStorageBuffersPerShaderStage",
                    "maxStorageTexturesPerShaderStage",
                    "maxUniformBuffersPerShaderStage")
            .longs("maxUniformBufferBindingSize", "maxStorageBufferBindingSize")
            .ints("minUniformBufferOffsetAlignment", "minStorageBufferOffsetAlignment", "maxVertexBuffers")
            .longs("maxBufferSize")
            .ints(
                    "maxVertexAttributes",
                    "maxVertexBufferArrayStride",
                    "maxInterStageShaderVariables",
                    "maxColorAttachments",
                    "maxColorAttachmentBytesPerSample",
                    "maxComputeWorkgroupStorageSize",
                    "maxComputeInvocationsPerWorkgroup",
                    "maxComputeWorkgroupSizeX",
                    "maxComputeWorkgroupSizeY",
                    "maxComputeWorkgroupSizeZ",
                    "maxComputeWorkgroupsPerDimension")
            .build();

    static final Struct QUEUE_DESCRIPTOR = Struct.named("WGPUQueueDescriptor")
            .longs("nextInChain")
            .nested(STRING_VIEW, "label")
            .build();

    public static final Struct DEVICE_DESCRIPTOR = Struct.named("WGPUDeviceDescriptor")
            .longs("nextInChain")
            .nested(STRING_VIEW, "label")
            .longs("requiredFeatureCount", "requiredFeatures", "requiredLimits")
            .nested(QUEUE_DESCRIPTOR, "defaultQueue")
            .nested(CALLBACK_INFO, "deviceLostCallbackInfo")
            .nested(UNCAPTURED_ERROR_CALLBACK_INFO, "uncapturedErrorCallbackInfo")
            .build();

    public static final Struct BUFFER_DESCRIPTOR = Struct.named("WGPUBufferDescriptor")
            .longs("nextInChain")
            .nested(STRING_VIEW, "label")
            .longs("usage", "size")
            .ints("mappedAtCreation")
            .build();

    public static final Struct SHADER_SOURCE_WGSL = Struct.named("WGPUShaderSourceWGSL")
            .nested(CHAINED_STRUCT, "chain")
            .nested(STRING_VIEW, "code")
            .build();

    public static final Struct SHADER_MODULE_DESCRIPTOR = Struct.named("WGPUShaderModuleDescriptor")
            .longs("nextInChain")
            .nested(STRING_VIEW, "label")
            .build();

    static final Struct BUFFER_BINDING_LAYOUT = Struct.named("WGPUBufferBindingLayout")
            .longs("nextInChain")
            .ints("type", "hasDynamicOffset")
            .longs("minBindingSize")
            .build();

    static final Struct SAMPLER_BINDING_LAYOUT = Struct.named("WGPUSamplerBindingLayout")
            .longs("nextInChain")
            .ints("type")
            .build();

    static final Struct TEXTURE_BINDING_LAYOUT = Struct.named("WGPUTextureBindingLayout")
            .longs("nextInChain")
            .ints("sampleType", "viewDimension", "multisampled")
            .build();

    static final Struct STORAGE_TEXTURE_BINDING_LAYOUT = Struct.named("WGPUStorageTextureBindingLayout")
            .longs("nextInChain")
            .ints("access", "format", "viewDimension")
            .build();

    public static final Struct BIND_GROUP_LAYOUT_ENTRY = Struct.named("WGPUBindGroupLayoutEntry")
            .longs("nextInChain")
            .ints("binding")
            .longs("visibility")
            .nested(BUFFER_BINDING_LAYOUT, "buffer")
            .nested(SAMPLER_BINDING_LAYOUT, "sampler")
            .nested(TEXTURE_BINDING_LAYOUT, "texture")
            .nested(STORAGE_TEXTURE_BINDING_LAYOUT, "storageTexture")
            .build();

    public static final Struct BIND_GROUP_LAYOUT_DESCRIPTOR = Struct.named("WGPUBindGroupLayoutDescriptor")
            .longs("nextInChain")
            .nested(STRING_VIEW, "label")
            .longs("entryCount", "entries")
            .build();

    public static final Struct PIPELINE_LAYOUT_DESCRIPTOR = Struct.named("WGPUPipelineLayoutDescriptor")
            .longs("nextInChain")
            .nested(STRING_VIEW, "label")
            .longs("bindGroupLayoutCount", "bindGroupLayouts")
            .build();

    static final Struct PROGRAMMABLE_STAGE_DESCRIPTOR = Struct.named("WGPUProgrammableStageDescriptor")
            .longs("nextInChain", "module")
            .nested(STRING_VIEW, "entryPoint")
            .longs("constantCount", "constants")
            .build();

    public static final Struct COMPUTE_PIPELINE_DESCRIPTOR = Struct.named("WGPUComputePipelineDescriptor")
            .longs("nextInChain")
            .nested(STRING_VIEW, "label")
            .longs("layout")
            .nested(PROGRAMMABLE_STAGE_DESCRIPTOR, "compute")
            .build();

    public static final Struct BIND_GROUP_ENTRY = Struct.named("WGPUBindGroupEntry")
            .longs("nextInChain")
            .ints("binding")
            .longs("buffer", "offset", "size", "sampler", "textureView")
            .build();

    public static final Struct BIND_GROUP_DESCRIPTOR = Struct.named("WGPUBindGroupDescriptor")
            .longs("nextInChain")
            .nested(STRING_VIEW, "label")
            .longs("layout", "entryCount", "entries")
            .build();

    public static final Struct QUERY_SET_DESCRIPTOR = Struct.named("WGPUQuerySetDescriptor")
            .longs("nextInChain")
            .nested(STRING_VIEW, "label")
            .ints("type", "count")
            .build();

    public static final Struct COMPUTE_PASS_TIMESTAMP_WRITES = Struct.named("WGPUComputePassTimestampWrites")
            .longs("querySet")
            .ints("beginningOfPassWriteIndex", "endOfPassWriteIndex")
            .build();

    public static final Struct COMPUTE_PASS_DESCRIPTOR = Struct.named("WGPUComputePassDescriptor")
            .longs("nextInChain")
            .nested(STRING_VIEW, "label")
            .longs("timestampWrites")
            .build();

    private Structs() {}
}

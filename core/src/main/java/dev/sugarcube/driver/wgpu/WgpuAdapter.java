package dev.sugarcube.driver.wgpu;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.emit.wgsl.WgslTarget;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.groups.GridMapping;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.AdapterKind;
import dev.sugarcube.driver.Host;
import dev.sugarcube.driver.Lavapipe;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.driver.Struct;
import dev.sugarcube.driver.Vendor;
import dev.sugarcube.driver.wgpu.ffi.Callback;
import dev.sugarcube.driver.wgpu.ffi.Code;
import dev.sugarcube.driver.wgpu.ffi.Structs;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import dev.sugarcube.driver.wgpu.ffi.WgpuLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;

/** What an adapter offers, or what an adopted device was given, and how to open it. */
final class WgpuAdapter implements Adapter {
    /** Kernels count a storage's words with an int, and storages come in multiples of 256 bytes. */
    private static final long MAX_STORAGE_BYTES = (1L << 32) - 256;

    /** On Metal the constants and the buffers' lengths each take the place of a buffer. */
    private static final int METAL_RESERVED_BUFFERS = 2;

    private final long instance;
    private final long handle;
    private final long adoptedDevice;
    private final Messages validation;
    private final String name;
    private final AdapterKind kind;
    private final String identity;
    private final boolean isMetal;
    private final Vendor vendor;
    private final Set<Feature> features =
            EnumSet.of(Feature.BYTE_ARRAYS, Feature.SHORT_ARRAYS, Feature.NATIVE_BYTE_DOTS);
    private final Struct.Instance offered = Structs.LIMITS.allocate(Arena.ofAuto());
    private final Limits limits;

    static WgpuAdapter of(long instance, long adapter, Messages validation) {
        return new WgpuAdapter(instance, adapter, 0, validation);
    }

    static WgpuAdapter adopting(long instance, long adapter, long device) {
        return new WgpuAdapter(instance, adapter, device, new Messages());
    }

    private WgpuAdapter(long instance, long handle, long adoptedDevice, Messages validation) {
        this.instance = instance;
        this.handle = handle;
        this.adoptedDevice = adoptedDevice;
        this.validation = validation;
        try (Arena arena = Arena.ofConfined()) {
            Struct.Instance info = Structs.ADAPTER_INFO.allocate(arena);
            Wgpu.ADAPTER_GET_INFO.call(handle, info.address());
            name = info.text("device.");
            kind = kindOf(info.get("adapterType"));
            identity = "wgpu " + WgpuLibrary.VERSION + " " + info.get("backendType") + " " + name + " "
                    + info.text("description.");
            isMetal = info.get("backendType") == Code.BACKEND_TYPE_METAL.value;
            vendor = Vendor.of(info.get("vendorID"), name);
            Wgpu.ADAPTER_INFO_FREE_MEMBERS.call(info.address());
        }
        // The subgroupBarrier of this wgpu orders no shared memory, and a subgroup of one needs none.
        if (!has(Code.NATIVE_FEATURE_SUBGROUP)) {
            features.add(Feature.SUBGROUP_BARRIERS);
        }
        if (has(Code.NATIVE_FEATURE_SHADER_INT64)) {
            features.add(Feature.LONG);
            if (has(Code.NATIVE_FEATURE_SHADER_F64)) {
                features.add(Feature.DOUBLE);
            }
        }
        if (adoptedDevice == 0) {
            Wgpu.ADAPTER_GET_LIMITS.call(handle, offered.address());
        } else {
            Wgpu.DEVICE_GET_LIMITS.call(adoptedDevice, offered.address());
        }
        // Kernels bind whole storages, so none may be larger than a binding.
        long storageBytes = Math.min(offered.get("maxStorageBufferBindingSize"), offered.get("maxBufferSize"));
        SafeGroups groups = SafeGroups.of(
                isMetal,
                vendor,
                Math.min(limit("maxComputeInvocationsPerWorkgroup"), limit("maxComputeWorkgroupSizeX")),
                has(Code.NATIVE_FEATURE_SUBGROUP));
        limits = new Limits(
                Long.MAX_VALUE,
                Math.min(storageBytes / 256 * 256, MAX_STORAGE_BYTES),
                limit("maxComputeWorkgroupsPerDimension"),
                groups.maxGroupSize(),
                groups.subgroupSize(),
                limit("maxComputeWorkgroupStorageSize"),
                Math.min(
                        limit("maxStorageBuffersPerShaderStage") - (isMetal ? METAL_RESERVED_BUFFERS : 0),
                        limit("maxBindingsPerBindGroup") - 1),
                false,
                true,
                false);
    }

    private static AdapterKind kindOf(long type) {
        if (type == Code.ADAPTER_TYPE_DISCRETE_GPU.value) {
            return AdapterKind.DISCRETE;
        }
        if (type == Code.ADAPTER_TYPE_INTEGRATED_GPU.value) {
            return AdapterKind.INTEGRATED;
        }
        return type == Code.ADAPTER_TYPE_CPU.value ? AdapterKind.SOFTWARE : AdapterKind.VIRTUAL;
    }

    private boolean has(Code feature) {
        return adoptedDevice == 0
                ? Wgpu.ADAPTER_HAS_FEATURE.call(handle, feature.value) != 0
                : Wgpu.DEVICE_HAS_FEATURE.call(adoptedDevice, feature.value) != 0;
    }

    private int limit(String field) {
        return Math.clamp(offered.get(field), 0, Integer.MAX_VALUE);
    }

    boolean runsKernels() {
        return limits.maxGroupSize() >= GridMapping.GROUP_SIZE;
    }

    long handle() {
        return handle;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public AdapterKind kind() {
        return kind;
    }

    @Override
    public String identity() {
        return identity;
    }

    @Override
    public boolean hasStrictFloats() {
        return false;
    }

    @Override
    public Set<Feature> features() {
        return features;
    }

    @Override
    public Limits limits() {
        return limits;
    }

    @Override
    public boolean hasWatchdog() {
        return Host.CURRENT.hasWatchdogOn(kind, vendor, name);
    }

    @Override
    public boolean promisesSubgroups() {
        return false;
    }

    @Override
    public WgpuBackend open() {
        return open(isMetal);
    }

    /** What Metal needs works on any back end, where it can be tested. */
    WgpuBackend open(boolean asMetal) {
        Lavapipe.requireHalves(name, Wgpu.ADAPTER_HAS_FEATURE.call(handle, Code.FEATURE_SHADER_F16.value) != 0);
        // Metal's barriers promise it, and on NVIDIA's GPUs a group has one cache.
        boolean barriersPublish = isMetal || vendor == Vendor.NVIDIA;
        // Metal may store a whole vector to change one component, which would undo a neighbour's store.
        WgslTarget target = new WgslTarget(features, !asMetal, barriersPublish, vendor.quirks(name));
        return new WgpuBackend(
                openDevice(), target, kind, asMetal, limit("minUniformBufferOffsetAlignment"), validation);
    }

    private WgpuDevice openDevice() {
        if (adoptedDevice != 0) {
            Wgpu.DEVICE_ADD_REF.call(adoptedDevice);
            return new WgpuDevice(instance, handle, adoptedDevice, new ScopeTrap(adoptedDevice));
        }
        CallbackTrap trap = new CallbackTrap();
        try (Arena arena = Arena.ofConfined()) {
            int[] wanted = Stream.of(
                            Code.FEATURE_TIMESTAMP_QUERY,
                            Code.NATIVE_FEATURE_SUBGROUP,
                            Code.NATIVE_FEATURE_SHADER_INT64,
                            Code.NATIVE_FEATURE_SHADER_F64)
                    .filter(this::has)
                    .mapToInt(feature -> feature.value)
                    .toArray();
            Struct.Instance descriptor = Structs.DEVICE_DESCRIPTOR
                    .allocate(arena)
                    .label("Sugarcube", arena)
                    .set("requiredFeatureCount", wanted.length)
                    .set(
                            "requiredFeatures",
                            arena.allocateFrom(ValueLayout.JAVA_INT, wanted).address())
                    .set("requiredLimits", offered.address());
            trap.install(descriptor);
            Callback.Event answer = Callback.ask(
                    Callback.Shape.DEVICE_READY,
                    info -> Wgpu.ADAPTER_REQUEST_DEVICE.call(handle, descriptor.address(), info),
                    Thread::onSpinWait);
            if (answer.code() != Code.REQUEST_DEVICE_STATUS_SUCCESS.value) {
                trap.close();
                throw new SugarcubeException("wgpu cannot open " + name + ": " + answer.message()
                        + "\nFix: update the GPU's driver, or open another device.");
            }
            return new WgpuDevice(instance, handle, answer.value(), trap);
        }
    }
}

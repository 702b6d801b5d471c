package dev.sugarcube;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.lower.groups.GroupChecks;
import dev.sugarcube.devices.NamedAdapter;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.AdapterKind;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A device's name, features and limits. Immutable. A kernel can call {@link #has}, {@link #subgroupSize()}, {@link
 * #maxGroupSize()} and {@link #maxSharedBytes()}, and their results are constants to the compiler.
 */
public final class DeviceInfo {
    private final String driver;
    private final String id;
    private final Adapter adapter;
    private final MatrixUnits matrixUnits;

    @Comptime
    private final int featureBits;

    @Comptime
    private final int subgroupSize;

    @Comptime
    private final int maxGroupSize;

    @Comptime
    private final int maxSharedBytes;

    DeviceInfo(NamedAdapter named) {
        this(named.driver(), named.id(), named.adapter(), named.adapter().matrixUnits());
    }

    private DeviceInfo(String driver, String id, Adapter adapter, MatrixUnits matrixUnits) {
        this.driver = driver;
        this.id = id;
        this.adapter = adapter;
        this.matrixUnits = matrixUnits;
        this.featureBits = features().stream().mapToInt(DeviceInfo::bitOf).sum();
        this.subgroupSize = adapter.limits().subgroupSize();
        this.maxGroupSize = adapter.limits().maxGroupSize();
        this.maxSharedBytes = GroupChecks.usableSharedBytes(adapter.limits().sharedBytes());
    }

    /** The name that {@link Sugarcube#open(String)} takes, such as {@code "vulkan:0"} or {@code "cpu"}. */
    public String id() {
        return id;
    }

    /** One of {@link Sugarcube#drivers()}. */
    public String driver() {
        return driver;
    }

    /** The product name that the driver reports. */
    public String name() {
        return adapter.name();
    }

    /** The software between Sugarcube and the device, with its version, as text for a bug report. */
    public String driverVersion() {
        return adapter.identity();
    }

    public DeviceKind kind() {
        return DeviceKind.valueOf(adapter.kind().name());
    }

    /** Whether this is a real GPU, not {@link DeviceKind#SOFTWARE}. */
    public boolean isGpu() {
        return adapter.kind() != AdapterKind.SOFTWARE;
    }

    /**
     * Whether kernels run in this JVM, as on {@code cpu} and {@code debug}. The items of a group then take turns on one
     * thread, so copying data to shared arrays gains nothing.
     */
    public boolean runsInJvm() {
        return adapter.runsInJvm();
    }

    public Set<DeviceFeature> features() {
        Set<DeviceFeature> features = EnumSet.of(DeviceFeature.LONG);
        adapter.features().forEach(feature -> features.add(DeviceFeature.valueOf(feature.name())));
        if (adapter.limits().pinsHostMemory()) {
            features.add(DeviceFeature.PINNED_MEMORY);
        }
        if (adapter.hasExactFma()) {
            features.add(DeviceFeature.NATIVE_FLOAT_FMA);
        }
        if (adapter.hasStrictFloats()) {
            features.add(DeviceFeature.STRICT_FLOATS);
        }
        Map.of(
                        MatrixFormat.HALF,
                        DeviceFeature.HALF_MATRIX_UNITS,
                        MatrixFormat.BFLOAT16,
                        DeviceFeature.BFLOAT16_MATRIX_UNITS,
                        MatrixFormat.TF32,
                        DeviceFeature.TF32_MATRIX_UNITS,
                        MatrixFormat.E4M3,
                        DeviceFeature.FLOAT8_MATRIX_UNITS,
                        MatrixFormat.BYTE,
                        DeviceFeature.BYTE_MATRIX_UNITS,
                        MatrixFormat.DOUBLE,
                        DeviceFeature.DOUBLE_MATRIX_UNITS)
                .forEach((format, feature) -> {
                    if (matrixUnits.formats().contains(format)) {
                        features.add(feature);
                    }
                });
        if (matrixUnits.kind().isPtx()) {
            features.add(DeviceFeature.ASYNC_TILE_COPIES);
        }
        if (matrixUnits.kind() == MatrixUnits.Kind.WARPGROUP) {
            features.add(DeviceFeature.ASYNC_MATRIX_UNITS);
        }
        return Collections.unmodifiableSet(features);
    }

    /** Whether {@link #features()} holds the feature. */
    public boolean has(DeviceFeature feature) {
        return (featureBits & bitOf(feature)) != 0;
    }

    @SuppressWarnings("EnumOrdinal") // The bits never leave this object.
    private static int bitOf(DeviceFeature feature) {
        return 1 << feature.ordinal();
    }

    /** The size of the largest array, or {@link Long#MAX_VALUE} if free memory is the only limit. */
    public long maxArrayBytes() {
        return Math.min(adapter.limits().maxStorageBytes(), adapter.limits().memoryBytes());
    }

    /** The most items in a group of a {@link Grid}. */
    public int maxGroupSize() {
        return maxGroupSize;
    }

    /** The number of lanes of a {@link Subgroup}: a power of two from 1 to 32. */
    public int subgroupSize() {
        return subgroupSize;
    }

    /** The most bytes that a kernel's {@linkplain Item#sharedInts shared arrays} can take together. */
    public int maxSharedBytes() {
        return maxSharedBytes;
    }

    /** The most groups along each axis of a {@link Grid} that is indirect, or has two or three dimensions. */
    public int maxGroupsPerAxis() {
        return adapter.limits().maxGroups();
    }

    /**
     * The number of multiprocessors that groups are spread over, if the driver reports it, as {@code cuda} does. Where
     * kernels {@linkplain #runsInJvm() run in this JVM}, it is the number of threads.
     */
    public OptionalInt computeUnits() {
        return adapter.computeUnits();
    }

    /** The most arrays that one kernel can use. */
    public int maxArraysPerKernel() {
        return adapter.limits().maxBuffers() - Buffer.FIRST_CAPTURED;
    }

    /** This device with only the matrix units that its settings let it use. */
    DeviceInfo limitedTo(MatrixUnits units) {
        return new DeviceInfo(driver, id, adapter, units);
    }

    Adapter adapter() {
        return adapter;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DeviceInfo info && id.equals(info.id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    /** The id and the name, as in {@code "vulkan:0 (NVIDIA H100 80GB HBM3)"}. */
    @Override
    public String toString() {
        return id + " (" + name() + ")";
    }
}

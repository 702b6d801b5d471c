package dev.sugarcube.driver;

import dev.sugarcube.compiler.frontend.heap.LocalArrays;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.lower.Feature;
import java.util.OptionalInt;
import java.util.Set;

/** A device that has not been opened. */
public interface Adapter {
    String name();

    AdapterKind kind();

    /** Names the device and its driver's version, for caches. */
    String identity();

    Set<Feature> features();

    Limits limits();

    /** What one item's local arrays may take. It leaves room for what the compilers add. */
    default int localBytes() {
        return runsInJvm()
                ? LocalArrays.MAX_BYTES
                : Lavapipe.hasLargeStacks(name()) ? Lavapipe.LOCAL_BYTES : LocalArrays.PORTABLE_BYTES;
    }

    default OptionalInt computeUnits() {
        return OptionalInt.empty();
    }

    default MatrixUnits matrixUnits() {
        return MatrixUnits.NONE;
    }

    /** Whether the device's language promises a fused multiply-add of floats that keeps subnormals. */
    default boolean hasExactFma() {
        return false;
    }

    /** Whether the device's language can forbid fusing and reordering float operations. */
    default boolean hasStrictFloats() {
        return true;
    }

    /** Whether kernels become JVM classes, which run on the host's threads. */
    default boolean runsInJvm() {
        return false;
    }

    /** Whether the system resets the device when a submission runs for seconds. */
    default boolean hasWatchdog() {
        return false;
    }

    /** Whether it is certain that a subgroup is a run of neighbouring items, of the size that the limits give. */
    default boolean promisesSubgroups() {
        return true;
    }

    Backend open();

    /** Whether a launch calls the kernel object itself, in place of its compiled code. Storage is then on the heap. */
    default boolean runsLambdas() {
        return false;
    }
}

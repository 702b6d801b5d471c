package dev.sugarcube.driver.vulkan;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.driver.Vendor;

/**
 * The widths at which a device may run a kernel's subgroups, and which of them to ask for.
 *
 * @param canRequire whether a compute pipeline can name its width
 * @param canFill whether it can ask for full subgroups
 * @param maxSubgroups the most in a group whose width is required, unsigned
 */
record SubgroupWidths(int least, int most, boolean canRequire, boolean canFill, int maxSubgroups) {
    /** Of a device that cannot shuffle and ballot. */
    static final SubgroupWidths NONE = only(1);

    /** What a pipeline asks for. A width of zero leaves it to the driver. */
    record Request(int width, boolean areFull) {}

    static SubgroupWidths only(int width) {
        return new SubgroupWidths(width, width, false, false, Integer.MAX_VALUE);
    }

    /** Apple's GPUs always run 32 lanes. MoltenVK cannot ask Metal, and reports 4 to 32. */
    SubgroupWidths on(Vendor vendor) {
        return vendor == Vendor.APPLE ? new SubgroupWidths(most, most, false, canFill, maxSubgroups) : this;
    }

    /** The width that pipelines with subgroups ask for, or zero. With 32 they give the bits that CUDA gives. */
    int required() {
        return least < most && canRequire ? Math.clamp(Shape.MAX_SUBGROUP_SIZE, least, most) : 0;
    }

    /** The size of a kernel's subgroups, which divides every width that it may run at. */
    int subgroupSize() {
        return Math.min(required() > 0 ? required() : least, Shape.MAX_SUBGROUP_SIZE);
    }

    /** The width at which a kernel with full subgroups is sure to run, as matrix units need; or zero if there is none. */
    int exact() {
        return !canFill ? 0 : least == most ? most : required();
    }

    int maxGroupSize() {
        long items = required() * Integer.toUnsignedLong(maxSubgroups);
        return items > 0 ? Math.clamp(items, 1, Integer.MAX_VALUE) : Integer.MAX_VALUE;
    }

    /** A kernel without subgroups is left to the driver, which knows the width at which its registers fit. */
    Request requestFor(Signature kernel) {
        int width = kernel.needsLanes() ? required() : 0;
        boolean divides = width > 0 && kernel.groupSize() % width == 0;
        boolean fillsUnits = kernel.hasTileSteps() && exact() > 0 && kernel.groupSize() % exact() == 0;
        return new Request(width, fillsUnits || (canFill && divides));
    }
}

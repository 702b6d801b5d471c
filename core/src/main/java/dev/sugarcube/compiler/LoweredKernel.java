package dev.sugarcube.compiler;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.ir.Failure;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.lower.groups.GridMapping;
import dev.sugarcube.compiler.lower.groups.GridSlices;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kernel after the launch stage of a target's passes, with all that the host needs to launch it.
 *
 * @param failures by their number in the fault record
 * @param slices null unless the device cuts launches into slices
 */
public record LoweredKernel(
        Kernel kernel,
        Signature signature,
        GridMapping mapping,
        List<Failure> failures,
        @Nullable GridSlices slices) {}

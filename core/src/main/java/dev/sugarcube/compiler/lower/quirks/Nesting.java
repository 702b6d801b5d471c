package dev.sugarcube.compiler.lower.quirks;

import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import java.util.List;

/**
 * How deep a device lets branches and loops nest.
 *
 * @param nestsAfterExits whether its compiler moves what follows {@code if (c) break;} into an else, a level deeper
 * @param flattensBranches whether it runs short branches unconditionally, with the loads in them
 */
public record Nesting(int limit, boolean nestsAfterExits, boolean flattensBranches) {
    /** A function takes one of WGSL's 127 levels of braces. */
    public static final Nesting WGSL = new Nesting(126, false, false);

    public static final Nesting SPIRV = new Nesting(1000, false, false);

    /** Past 80 levels, some of them its own, lavapipe silently runs both sides of a branch. */
    public static final Nesting LAVAPIPE = new Nesting(70, true, true);

    /** Keeps a kernel with structured exits within the limit, or refuses it. */
    public Kernel enforce(Kernel kernel) {
        Kernel flat = nestsAfterExits ? HideExits.apply(kernel) : kernel;
        int depth = depth(flat.body());
        if (depth > limit) {
            throw new Diagnostic(
                            "The kernel's branches and loops nest " + depth + " deep: this device's limit is " + limit,
                            kernel.site(),
                            "turn nested branches into a switch or a table, or open another device, such as \"cpu\".")
                    .toRefusal();
        }
        return flat;
    }

    private int depth(List<Stmt> region) {
        int depth = 0;
        int exits = 0;
        for (Stmt stmt : region) {
            for (List<Stmt> inner : stmt.regions()) {
                depth = Math.max(depth, exits + 1 + depth(inner));
            }
            exits += nestsAfterExits && HideExits.isExit(stmt) ? 1 : 0;
        }
        return depth;
    }
}

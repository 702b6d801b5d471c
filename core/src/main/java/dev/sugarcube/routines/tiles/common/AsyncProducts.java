package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.compiler.ir.matrix.MatrixUnits;

/** The waits and fences that all code needs on a device whose products are asynchronous, as those of {@code wgmma} are. */
public final class AsyncProducts {
    private AsyncProducts() {}

    public static boolean exist() {
        return TileHardware.units() == MatrixUnits.Kind.WARPGROUP;
    }

    /** Waits for the products that use an array. */
    public static void await(Object array) {
        if (exist()) {
            TileHardware.settle(array);
        }
    }

    /** Comes between an item's stores to a tile and the barrier after them. */
    public static void publishStores() {
        if (exist()) {
            TileHardware.fenceCopies();
        }
    }
}

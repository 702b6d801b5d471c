package dev.sugarcube.routines.values;

import dev.sugarcube.Kernel2D;
import dev.sugarcube.Kernel3D;

/** Runs a {@link Kernel3D} over a plane whose rows are those of each layer in turn. Diagnostics leave its frame out. */
public record Volume(Kernel3D kernel, int height) implements Kernel2D {
    @Override
    public void run(int column, int row) {
        kernel.run(column, row % height, row / height);
    }
}

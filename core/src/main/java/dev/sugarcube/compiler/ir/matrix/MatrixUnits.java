package dev.sugarcube.compiler.ir.matrix;

import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;

/**
 * What a device multiplies matrices with. The sizes are those of a cooperative matrix product, or else zero.
 *
 * @param formats those of the tiles that the units take
 */
public record MatrixUnits(Kind kind, int rows, int columns, int depth, Set<MatrixFormat> formats) {
    private static final Set<MatrixFormat> OF_PTX =
            EnumSet.complementOf(EnumSet.of(MatrixFormat.FLOAT, MatrixFormat.INT));

    public static final MatrixUnits NONE = new MatrixUnits(Kind.NONE, 0, 0, 0, Set.of());
    public static final MatrixUnits CPU = new MatrixUnits(Kind.CPU, 0, 0, 0, Set.of());
    public static final MatrixUnits WARP = new MatrixUnits(Kind.WARP, 0, 0, 0, OF_PTX);
    public static final MatrixUnits WARPGROUP = new MatrixUnits(Kind.WARPGROUP, 0, 0, 0, OF_PTX);

    public MatrixUnits {
        Set<MatrixFormat> ordered = EnumSet.noneOf(MatrixFormat.class);
        ordered.addAll(formats);
        formats = Collections.unmodifiableSet(ordered);
    }

    public enum Kind {
        NONE,
        /** Vector loops over packed blocks, which take every format as floats or doubles. */
        CPU,
        /** Vulkan's cooperative matrices. */
        COOPERATIVE,
        /** PTX's {@code mma.sync}, {@code ldmatrix} and {@code cp.async}. */
        WARP,
        /** Those, and Hopper's {@code wgmma} and tensor copy engine. */
        WARPGROUP;

        public boolean isPtx() {
            return this == WARP || this == WARPGROUP;
        }
    }

    /** Which of a device's units its kernels may use. */
    public enum Use {
        ALL,
        /** Only those that one subgroup drives alone. */
        SUBGROUP,
        NONE
    }

    public MatrixUnits withoutFloat8() {
        Set<MatrixFormat> others = new HashSet<>(formats);
        others.removeIf(MatrixFormat::isFloat8);
        return new MatrixUnits(kind, rows, columns, depth, others);
    }

    public MatrixUnits limitedTo(Use use) {
        return switch (use) {
            case ALL -> this;
            case SUBGROUP -> kind == Kind.WARPGROUP ? new MatrixUnits(Kind.WARP, 0, 0, 0, formats) : this;
            case NONE -> NONE;
        };
    }
}

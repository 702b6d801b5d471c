package dev.sugarcube.compiler.ir.matrix;

import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a device multiplies matrices with.
 *
 * @param formats those of the tiles that the units take
 * @param cooperative null for other kinds
 */
public record MatrixUnits(
        Kind kind, Set<MatrixFormat> formats, @Nullable Fragments cooperative) {
    private static final Set<MatrixFormat> OF_PTX =
            EnumSet.complementOf(EnumSet.of(MatrixFormat.FLOAT, MatrixFormat.INT));

    public static final MatrixUnits NONE = new MatrixUnits(Kind.NONE, Set.of(), null);
    public static final MatrixUnits CPU = new MatrixUnits(Kind.CPU, Set.of(), null);
    public static final MatrixUnits WARP = new MatrixUnits(Kind.WARP, OF_PTX, null);
    public static final MatrixUnits WARPGROUP = new MatrixUnits(Kind.WARPGROUP, OF_PTX, null);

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
        /** Those, without what one vendor's extension adds to Vulkan's cooperative matrices. */
        BASIC,
        NONE
    }

    public static MatrixUnits of(Fragments fragments) {
        return new MatrixUnits(Kind.COOPERATIVE, fragments.depths().keySet(), fragments);
    }

    /** Only for cooperative matrices. */
    public Fragments fragments() {
        return Objects.requireNonNull(cooperative);
    }

    public MatrixUnits withoutFloat8() {
        Set<MatrixFormat> others = new HashSet<>(formats);
        others.removeIf(MatrixFormat::isFloat8);
        return new MatrixUnits(kind, others, cooperative);
    }

    public MatrixUnits limitedTo(Use use) {
        return switch (use) {
            case ALL -> this;
            case SUBGROUP -> kind == Kind.WARPGROUP ? new MatrixUnits(Kind.WARP, formats, null) : this;
            case BASIC -> cooperative == null ? limitedTo(Use.SUBGROUP) : of(cooperative.withoutConversions());
            case NONE -> NONE;
        };
    }
}

package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.TileOperand;

/** What the kernels on the matrix units ask of their operands. */
public final class MatrixUnits {
    public static final int MAX_FEATURES = 256;

    /** Features are rounded up to a multiple of this, so that few kernels serve all sizes. */
    private static final int FEATURE_STEP = 32;

    /** Beyond these, a scaled distance from {@link Scores#HIDDEN} would be too small to hide a key, or infinite. */
    private static final float MIN_SCALE = 0x1p-60f;

    private static final float MAX_SCALE = 0x1p20f;

    /** In narrower subgroups two share each row, and so pass their weights through shared memory. */
    private static final int LEAST_LANES = 16;

    private static final int SMALL_SHARED_BYTES = 48 << 10;

    private MatrixUnits() {}

    public static boolean take(DeviceInfo info, Heads heads) {
        return TileOperand.hasUnits(
                        info,
                        false,
                        heads.queries().array(),
                        heads.keys().array(),
                        heads.values().array())
                && heads.scale() >= MIN_SCALE
                && heads.scale() <= MAX_SCALE
                && heads.keys().columns() > 0
                && Math.max(heads.keys().columns(), heads.values().columns()) <= MAX_FEATURES;
    }

    /** The width of a matrix's tiles. */
    public static int features(Matrix matrix) {
        return Math.ceilDiv(matrix.columns(), FEATURE_STEP) * FEATURE_STEP;
    }

    /** Whether the device keeps the tiles that a kernel loads in registers. */
    public static boolean holdTiles(DeviceInfo info) {
        return !info.has(DeviceFeature.ASYNC_TILE_COPIES) && info.maxSharedBytes() <= SMALL_SHARED_BYTES;
    }

    /** The shared memory that a loaded tile takes, with a tile of scores that is a left factor too. */
    public static int leftFactorBytes(DeviceInfo info, int rows, int features, int scores) {
        return (holdTiles(info) ? 0 : TileOperand.sharedBytes(info, rows, features))
                + (info.subgroupSize() >= LEAST_LANES ? 0 : TileOperand.sharedBytes(info, rows, scores));
    }

    /** It may have more features or positions, of zeros, than the matrix. */
    public static TileOperand operand(Launcher on, Scratch scratch, Matrix matrix, int batches, int heads) {
        return TileOperand.of(TileOperand.aligned(on, scratch, matrix, batches, heads), batches, heads, false);
    }
}

package dev.sugarcube.kernels.attention.cpu;

/**
 * Loops over buffers that have a row of lanes for each feature or position. Products are floats and their sums are doubles,
 * since HotSpot vectorises a loop with offsets only if it stores another type than it loads.
 *
 * @param pitch how far apart the rows are
 */
public record Lanes(int pitch, int count) {
    /** HotSpot vectorises no loop with more. */
    public static final int TERMS = 4;

    /** Gives the factor of a row. */
    public interface Terms {
        float get(int row);
    }

    /** Copies the features of one lane, and zeros up to a multiple of {@link #TERMS}. */
    public void set(float[] rows, int lane, CpuRow features) {
        for (int feature = 0; feature < (features.length() + TERMS - 1) / TERMS * TERMS; feature++) {
            rows[feature * pitch + lane] = features.orZero(feature);
        }
    }

    /** Sets a row of sums, from a lane on, to the products of the lanes' features and those of another position. */
    public void multiply(double[] sums, int sum, float[] rows, int from, CpuRow features) {
        for (int lane = from; lane < count; lane++) {
            sums[sum + lane] = 0;
        }
        for (int feature = 0; feature < features.length(); feature += TERMS) {
            addFour(sums, sum, rows, feature, from, features::orZero);
        }
    }

    /** Adds four consecutive rows, each times its factor, to a row of sums from a lane on. */
    public void addFour(double[] sums, int sum, float[] rows, int row, int from, Terms factors) {
        float a = factors.get(row);
        float b = factors.get(row + 1);
        float c = factors.get(row + 2);
        float d = factors.get(row + 3);
        int start = row * pitch;
        for (int lane = from; lane < count; lane++) {
            int cell = start + lane;
            float pair = Math.fma(b, rows[cell + pitch], a * rows[cell]);
            sums[sum + lane] += Math.fma(d, rows[cell + 3 * pitch], Math.fma(c, rows[cell + 2 * pitch], pair));
        }
    }
}

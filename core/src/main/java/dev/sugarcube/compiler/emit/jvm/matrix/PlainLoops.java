package dev.sugarcube.compiler.emit.jvm.matrix;

/** The inner loops of products without the Vector API. Each is written for floats and for doubles. */
final class PlainLoops {
    /** Three rows by four terms is the most that HotSpot vectorises well with sixteen registers. */
    static final int ROWS = 3;

    static final int TERMS = 4;

    /** So many sums hide the latency of two adders. */
    static final int DOTS = 8;

    private static final int TIMED_CALLS = 32;

    static final boolean HAS_FMA = hasFma();

    private PlainLoops() {}

    /**
     * Without the instruction, the JDK takes microseconds over numbers that are so far apart, in BigDecimal. Some machines take
     * as long to read their clock, so each timing has many calls.
     */
    private static boolean hasFma() {
        for (int attempt = 0; attempt < 20; attempt++) {
            long start = System.nanoTime();
            double sum = 1e300;
            for (int call = 1; call <= TIMED_CALLS; call++) {
                sum = Math.fma(1e-300 * call, 1e-300, sum);
            }
            if (System.nanoTime() - start < TIMED_CALLS * 1_000 && sum > 0) {
                return true;
            }
        }
        return false;
    }

    /**
     * Adds {@code a b} to {@code c}, in whole steps of rows and of terms. The last two must be split, since HotSpot vectorises a
     * loop only if all its arrays have one index.
     */
    static void multiplyAdd(Lines a, Lines b, Lines c, int rows, int columns, int depth) {
        if (!HAS_FMA) {
            multiplyThenAdd(a, b, c, rows, columns, depth);
            return;
        }
        for (int row = 0; row < rows; row += ROWS) {
            for (int k = 0; k < depth; k += TERMS) {
                if (a.array(row) instanceof float[] floats) {
                    addRows(floats, a.start(row) + k, a.pitch(), b, k, c, row, columns);
                } else {
                    addRows((double[]) a.array(row), a.start(row) + k, a.pitch(), b, k, c, row, columns);
                }
            }
        }
    }

    private static void multiplyThenAdd(Lines a, Lines b, Lines c, int rows, int columns, int depth) {
        for (int row = 0; row < rows; row++) {
            for (int k = 0; k < depth; k++) {
                if (a.array(row) instanceof float[] floats) {
                    addScaled(floats[a.start(row) + k], (float[]) b.array(k), (float[]) c.array(row), columns);
                } else {
                    addScaled(
                            ((double[]) a.array(row))[a.start(row) + k],
                            (double[]) b.array(k),
                            (double[]) c.array(row),
                            columns);
                }
            }
        }
    }

    private static void addScaled(float factor, float[] terms, float[] sums, int columns) {
        for (int j = 0; j < columns; j++) {
            sums[j] += factor * terms[j];
        }
    }

    private static void addScaled(double factor, double[] terms, double[] sums, int columns) {
        for (int j = 0; j < columns; j++) {
            sums[j] += factor * terms[j];
        }
    }

    private static void addRows(float[] a, int at, int pitch, Lines b, int k, Lines c, int row, int columns) {
        float[] b0 = (float[]) b.array(k);
        float[] b1 = (float[]) b.array(k + 1);
        float[] b2 = (float[]) b.array(k + 2);
        float[] b3 = (float[]) b.array(k + 3);
        float[] c0 = (float[]) c.array(row);
        float[] c1 = (float[]) c.array(row + 1);
        float[] c2 = (float[]) c.array(row + 2);
        float p0 = a[at], p1 = a[at + 1], p2 = a[at + 2], p3 = a[at + 3];
        float q0 = a[at + pitch], q1 = a[at + pitch + 1], q2 = a[at + pitch + 2], q3 = a[at + pitch + 3];
        float r0 = a[at + 2 * pitch],
                r1 = a[at + 2 * pitch + 1],
                r2 = a[at + 2 * pitch + 2],
                r3 = a[at + 2 * pitch + 3];
        for (int j = 0; j < columns; j++) {
            float x0 = b0[j], x1 = b1[j], x2 = b2[j], x3 = b3[j];
            float s0 = c0[j], s1 = c1[j], s2 = c2[j];
            c0[j] = Math.fma(p3, x3, Math.fma(p2, x2, Math.fma(p1, x1, Math.fma(p0, x0, s0))));
            c1[j] = Math.fma(q3, x3, Math.fma(q2, x2, Math.fma(q1, x1, Math.fma(q0, x0, s1))));
            c2[j] = Math.fma(r3, x3, Math.fma(r2, x2, Math.fma(r1, x1, Math.fma(r0, x0, s2))));
        }
    }

    private static void addRows(double[] a, int at, int pitch, Lines b, int k, Lines c, int row, int columns) {
        double[] b0 = (double[]) b.array(k);
        double[] b1 = (double[]) b.array(k + 1);
        double[] b2 = (double[]) b.array(k + 2);
        double[] b3 = (double[]) b.array(k + 3);
        double[] c0 = (double[]) c.array(row);
        double[] c1 = (double[]) c.array(row + 1);
        double[] c2 = (double[]) c.array(row + 2);
        double p0 = a[at], p1 = a[at + 1], p2 = a[at + 2], p3 = a[at + 3];
        double q0 = a[at + pitch], q1 = a[at + pitch + 1], q2 = a[at + pitch + 2], q3 = a[at + pitch + 3];
        double r0 = a[at + 2 * pitch],
                r1 = a[at + 2 * pitch + 1],
                r2 = a[at + 2 * pitch + 2],
                r3 = a[at + 2 * pitch + 3];
        for (int j = 0; j < columns; j++) {
            double x0 = b0[j], x1 = b1[j], x2 = b2[j], x3 = b3[j];
            double s0 = c0[j], s1 = c1[j], s2 = c2[j];
            c0[j] = Math.fma(p3, x3, Math.fma(p2, x2, Math.fma(p1, x1, Math.fma(p0, x0, s0))));
            c1[j] = Math.fma(q3, x3, Math.fma(q2, x2, Math.fma(q1, x1, Math.fma(q0, x0, s1))));
            c2[j] = Math.fma(r3, x3, Math.fma(r2, x2, Math.fma(r1, x1, Math.fma(r0, x0, s2))));
        }
    }

    /** Adds to {@link #DOTS} neighbouring sums the dot products of a run of {@code x} with as many runs of {@code w}. It needs FMA. */
    static void addDots(Object x, int from, Object w, int first, int pitch, int length, Object sums, int at) {
        if (x instanceof float[] floats) {
            addDots(floats, from, (float[]) w, first, pitch, length, (float[]) sums, at);
        } else {
            addDots((double[]) x, from, (double[]) w, first, pitch, length, (double[]) sums, at);
        }
    }

    private static void addDots(
            float[] x, int from, float[] w, int first, int pitch, int length, float[] sums, int at) {
        float s0 = sums[at],
                s1 = sums[at + 1],
                s2 = sums[at + 2],
                s3 = sums[at + 3],
                s4 = sums[at + 4],
                s5 = sums[at + 5],
                s6 = sums[at + 6],
                s7 = sums[at + 7];
        for (int k = 0; k < length; k++) {
            float factor = x[from + k];
            s0 = Math.fma(factor, w[first + k], s0);
            s1 = Math.fma(factor, w[first + pitch + k], s1);
            s2 = Math.fma(factor, w[first + 2 * pitch + k], s2);
            s3 = Math.fma(factor, w[first + 3 * pitch + k], s3);
            s4 = Math.fma(factor, w[first + 4 * pitch + k], s4);
            s5 = Math.fma(factor, w[first + 5 * pitch + k], s5);
            s6 = Math.fma(factor, w[first + 6 * pitch + k], s6);
            s7 = Math.fma(factor, w[first + 7 * pitch + k], s7);
        }
        sums[at] = s0;
        sums[at + 1] = s1;
        sums[at + 2] = s2;
        sums[at + 3] = s3;
        sums[at + 4] = s4;
        sums[at + 5] = s5;
        sums[at + 6] = s6;
        sums[at + 7] = s7;
    }

    private static void addDots(
            double[] x, int from, double[] w, int first, int pitch, int length, double[] sums, int at) {
        double s0 = sums[at],
                s1 = sums[at + 1],
                s2 = sums[at + 2],
                s3 = sums[at + 3],
                s4 = sums[at + 4],
                s5 = sums[at + 5],
                s6 = sums[at + 6],
                s7 = sums[at + 7];
        for (int k = 0; k < length; k++) {
            double factor = x[from + k];
            s0 = Math.fma(factor, w[first + k], s0);
            s1 = Math.fma(factor, w[first + pitch + k], s1);
            s2 = Math.fma(factor, w[first + 2 * pitch + k], s2);
            s3 = Math.fma(factor, w[first + 3 * pitch + k], s3);
            s4 = Math.fma(factor, w[first + 4 * pitch + k], s4);
            s5 = Math.fma(factor, w[first + 5 * pitch + k], s5);
            s6 = Math.fma(factor, w[first + 6 * pitch + k], s6);
            s7 = Math.fma(factor, w[first + 7 * pitch + k], s7);
        }
        sums[at] = s0;
        sums[at + 1] = s1;
        sums[at + 2] = s2;
        sums[at + 3] = s3;
        sums[at + 4] = s4;
        sums[at + 5] = s5;
        sums[at + 6] = s6;
        sums[at + 7] = s7;
    }

    static void add(Object terms, int from, Object sums, int at, int count) {
        if (terms instanceof float[] floats) {
            add(floats, from, (float[]) sums, at, count);
        } else {
            add((double[]) terms, from, (double[]) sums, at, count);
        }
    }

    /** Adds whole numbers to the bits of ints that a mask keeps. */
    static void addWhole(float[] terms, int from, int[] sums, int at, int count, int kept) {
        for (int i = 0; i < count; i++) {
            sums[at + i] = (sums[at + i] & kept) + (int) terms[from + i];
        }
    }

    private static void add(float[] terms, int from, float[] sums, int at, int count) {
        for (int i = 0; i < count; i++) {
            sums[at + i] += terms[from + i];
        }
    }

    private static void add(double[] terms, int from, double[] sums, int at, int count) {
        for (int i = 0; i < count; i++) {
            sums[at + i] += terms[from + i];
        }
    }
}

package dev.sugarcube.kernels.types;

import dev.sugarcube.Unroll;

/** A local or shared array of floats, doubles or ints, so that one kernel serves all. Its boxes dissolve. */
public sealed interface Cells<T> {
    int length();

    T get(int index);

    void set(int index, T value);

    /** Adds the factor times each term to the cell at the term's index, with one rounding. */
    void addScaled(T factor, Cells<T> terms);

    @SuppressWarnings("ArrayRecordComponent")
    record Floats(float[] values) implements Cells<Float> {
        @Override
        public int length() {
            return values.length;
        }

        @Override
        public Float get(int index) {
            return values[index];
        }

        @Override
        public void set(int index, Float value) {
            values[index] = value;
        }

        @Override
        public void addScaled(Float factor, Cells<Float> terms) {
            addScaled(factor, ((Floats) terms).values, values);
        }

        private static void addScaled(float factor, float[] terms, float[] sums) {
            for (@Unroll int i = 0; i < sums.length; i++) {
                sums[i] = Math.fma(factor, terms[i], sums[i]);
            }
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Doubles(double[] values) implements Cells<Double> {
        @Override
        public int length() {
            return values.length;
        }

        @Override
        public Double get(int index) {
            return values[index];
        }

        @Override
        public void set(int index, Double value) {
            values[index] = value;
        }

        @Override
        public void addScaled(Double factor, Cells<Double> terms) {
            addScaled(factor, ((Doubles) terms).values, values);
        }

        private static void addScaled(double factor, double[] terms, double[] sums) {
            for (@Unroll int i = 0; i < sums.length; i++) {
                sums[i] = Math.fma(factor, terms[i], sums[i]);
            }
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Ints(SumType<Integer> type, int[] values) implements Cells<Integer> {
        @Override
        public int length() {
            return values.length;
        }

        @Override
        public Integer get(int index) {
            return values[index];
        }

        @Override
        public void set(int index, Integer value) {
            values[index] = value;
        }

        @Override
        public void addScaled(Integer factor, Cells<Integer> terms) {
            for (@Unroll int i = 0; i < values.length; i++) {
                values[i] = type.fma(factor, terms.get(i), values[i]);
            }
        }
    }
}

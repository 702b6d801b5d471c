package dev.sugarcube.kernels;

import dev.sugarcube.FloatMath;
import java.util.function.IntUnaryOperator;

/** The arithmetic of one of the four types that kernels compute in, so that an algorithm is written once for all. */
sealed interface NumberType<T extends Number> extends Packing<T> {
    static NumberType<Integer> ints() {
        return new Ints();
    }

    static NumberType<Long> longs() {
        return new Longs();
    }

    static Real<Float> floats() {
        return new Floats();
    }

    static Real<Double> doubles() {
        return new Doubles();
    }

    /** Converts as a cast does. */
    T of(Number number);

    T plus(T a, T b);

    T min(T a, T b);

    T max(T a, T b);

    boolean isLess(T a, T b);

    default boolean isNaN(T a) {
        return false;
    }

    sealed interface Real<T extends Number> extends NumberType<T> {
        T minus(T a, T b);

        T times(T a, T b);

        T dividedBy(T a, T b);

        T exp(T a);

        T sqrt(T a);

        /** As {@link Math#getExponent} gives it. */
        int exponent(T a);

        int maxExponent();

        /** The nearest one that is a normal number. */
        T powerOfTwo(int exponent);
    }

    record Ints() implements NumberType<Integer> {
        @Override
        public int words() {
            return 1;
        }

        @Override
        public int word(Integer value, int which) {
            return value;
        }

        @Override
        public Integer assemble(IntUnaryOperator word) {
            return word.applyAsInt(0);
        }

        @Override
        public Integer of(Number number) {
            return number.intValue();
        }

        @Override
        public Integer plus(Integer a, Integer b) {
            return a + b;
        }

        @Override
        public Integer min(Integer a, Integer b) {
            return Math.min(a, b);
        }

        @Override
        public Integer max(Integer a, Integer b) {
            return Math.max(a, b);
        }

        @Override
        public boolean isLess(Integer a, Integer b) {
            return a < b;
        }
    }

    record Longs() implements NumberType<Long> {
        @Override
        public int words() {
            return 2;
        }

        @Override
        public int word(Long value, int which) {
            return (int) (value >> (Integer.SIZE * which));
        }

        @Override
        public Long assemble(IntUnaryOperator word) {
            return Integer.toUnsignedLong(word.applyAsInt(0)) | ((long) word.applyAsInt(1) << Integer.SIZE);
        }

        @Override
        public Long of(Number number) {
            return number.longValue();
        }

        @Override
        public Long plus(Long a, Long b) {
            return a + b;
        }

        @Override
        public Long min(Long a, Long b) {
            return Math.min(a, b);
        }

        @Override
        public Long max(Long a, Long b) {
            return Math.max(a, b);
        }

        @Override
        public boolean isLess(Long a, Long b) {
            return a < b;
        }
    }

    record Floats() implements Real<Float> {
        @Override
        public int words() {
            return 1;
        }

        @Override
        public int word(Float value, int which) {
            return Float.floatToRawIntBits(value);
        }

        @Override
        public Float assemble(IntUnaryOperator word) {
            return Float.intBitsToFloat(word.applyAsInt(0));
        }

        @Override
        public Float of(Number number) {
            return number.floatValue();
        }

        @Override
        public Float plus(Float a, Float b) {
            return a + b;
        }

        @Override
        public Float min(Float a, Float b) {
            return Math.min(a, b);
        }

        @Override
        public Float max(Float a, Float b) {
            return Math.max(a, b);
        }

        @Override
        public Float minus(Float a, Float b) {
            return a - b;
        }

        @Override
        public Float times(Float a, Float b) {
            return a * b;
        }

        @Override
        public Float dividedBy(Float a, Float b) {
            return a / b;
        }

        @Override
        public boolean isLess(Float a, Float b) {
            return a < b;
        }

        @Override
        public boolean isNaN(Float a) {
            return Float.isNaN(a);
        }

        @Override
        public Float exp(Float a) {
            return FloatMath.exp(a);
        }

        @Override
        public Float sqrt(Float a) {
            return FloatMath.sqrt(a);
        }

        @Override
        public int exponent(Float a) {
            return Math.getExponent(a);
        }

        @Override
        public int maxExponent() {
            return Float.MAX_EXPONENT;
        }

        @Override
        public Float powerOfTwo(int exponent) {
            int normal = Math.max(Math.min(exponent, Float.MAX_EXPONENT), Float.MIN_EXPONENT);
            return Float.intBitsToFloat((normal + Float.MAX_EXPONENT) << (Float.PRECISION - 1));
        }
    }

    record Doubles() implements Real<Double> {
        @Override
        public int words() {
            return 2;
        }

        @Override
        public int word(Double value, int which) {
            return longs().word(Double.doubleToRawLongBits(value), which);
        }

        @Override
        public Double assemble(IntUnaryOperator word) {
            return Double.longBitsToDouble(longs().assemble(word));
        }

        @Override
        public Double of(Number number) {
            return number.doubleValue();
        }

        @Override
        public Double plus(Double a, Double b) {
            return a + b;
        }

        @Override
        public Double min(Double a, Double b) {
            return Math.min(a, b);
        }

        @Override
        public Double max(Double a, Double b) {
            return Math.max(a, b);
        }

        @Override
        public Double minus(Double a, Double b) {
            return a - b;
        }

        @Override
        public Double times(Double a, Double b) {
            return a * b;
        }

        @Override
        public Double dividedBy(Double a, Double b) {
            return a / b;
        }

        @Override
        public boolean isLess(Double a, Double b) {
            return a < b;
        }

        @Override
        public boolean isNaN(Double a) {
            return Double.isNaN(a);
        }

        @Override
        public Double exp(Double a) {
            return Math.exp(a);
        }

        @Override
        public Double sqrt(Double a) {
            return Math.sqrt(a);
        }

        @Override
        public int exponent(Double a) {
            return Math.getExponent(a);
        }

        @Override
        public int maxExponent() {
            return Double.MAX_EXPONENT;
        }

        @Override
        public Double powerOfTwo(int exponent) {
            long normal = Math.max(Math.min(exponent, Double.MAX_EXPONENT), Double.MIN_EXPONENT);
            return Double.longBitsToDouble((normal + Double.MAX_EXPONENT) << (Double.PRECISION - 1));
        }
    }
}

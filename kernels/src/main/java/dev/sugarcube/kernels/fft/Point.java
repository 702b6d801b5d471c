package dev.sugarcube.kernels.fft;

import dev.sugarcube.Comptime;

/** A complex number in one {@link Precision}. In a kernel its class is known, so it is two registers. */
public sealed interface Point {
    Number re();

    Number im();

    Point plus(Point other);

    Point minus(Point other);

    Point times(Point other);

    /** Multiplies each part by the same part of the factors. */
    Point scaled(Point factors);

    Point scaledPlus(Point factors, Point addend);

    Point conjugate();

    Point timesMinusI();

    /** If it fuses, a product and a sum are rounded once. */
    record OfFloats(float x, float y, @Comptime boolean fuses) implements Point {
        @Override
        public Number re() {
            return x;
        }

        @Override
        public Number im() {
            return y;
        }

        @Override
        public Point plus(Point other) {
            OfFloats b = (OfFloats) other;
            return new OfFloats(x + b.x, y + b.y, fuses);
        }

        @Override
        public Point minus(Point other) {
            OfFloats b = (OfFloats) other;
            return new OfFloats(x - b.x, y - b.y, fuses);
        }

        @Override
        public Point times(Point other) {
            OfFloats b = (OfFloats) other;
            return new OfFloats(fma(x, b.x, -(y * b.y)), fma(x, b.y, y * b.x), fuses);
        }

        @Override
        public Point scaled(Point factors) {
            OfFloats b = (OfFloats) factors;
            return new OfFloats(x * b.x, y * b.y, fuses);
        }

        @Override
        public Point scaledPlus(Point factors, Point addend) {
            OfFloats b = (OfFloats) factors;
            OfFloats c = (OfFloats) addend;
            return new OfFloats(fma(x, b.x, c.x), fma(y, b.y, c.y), fuses);
        }

        @Override
        public Point conjugate() {
            return new OfFloats(x, -y, fuses);
        }

        @Override
        public Point timesMinusI() {
            return new OfFloats(y, -x, fuses);
        }

        private float fma(float a, float b, float c) {
            return fuses ? Math.fma(a, b, c) : a * b + c;
        }
    }

    record OfDoubles(double x, double y, @Comptime boolean fuses) implements Point {
        @Override
        public Number re() {
            return x;
        }

        @Override
        public Number im() {
            return y;
        }

        @Override
        public Point plus(Point other) {
            OfDoubles b = (OfDoubles) other;
            return new OfDoubles(x + b.x, y + b.y, fuses);
        }

        @Override
        public Point minus(Point other) {
            OfDoubles b = (OfDoubles) other;
            return new OfDoubles(x - b.x, y - b.y, fuses);
        }

        @Override
        public Point times(Point other) {
            OfDoubles b = (OfDoubles) other;
            return new OfDoubles(fma(x, b.x, -(y * b.y)), fma(x, b.y, y * b.x), fuses);
        }

        @Override
        public Point scaled(Point factors) {
            OfDoubles b = (OfDoubles) factors;
            return new OfDoubles(x * b.x, y * b.y, fuses);
        }

        @Override
        public Point scaledPlus(Point factors, Point addend) {
            OfDoubles b = (OfDoubles) factors;
            OfDoubles c = (OfDoubles) addend;
            return new OfDoubles(fma(x, b.x, c.x), fma(y, b.y, c.y), fuses);
        }

        @Override
        public Point conjugate() {
            return new OfDoubles(x, -y, fuses);
        }

        @Override
        public Point timesMinusI() {
            return new OfDoubles(y, -x, fuses);
        }

        private double fma(double a, double b, double c) {
            return fuses ? Math.fma(a, b, c) : a * b + c;
        }
    }
}

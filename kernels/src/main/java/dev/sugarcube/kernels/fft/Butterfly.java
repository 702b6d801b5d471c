package dev.sugarcube.kernels.fft;

import dev.sugarcube.Unroll;
import java.util.List;
import java.util.stream.IntStream;

/** The transform of a few points, as straight code. A kernel must capture it as a constant. */
sealed interface Butterfly {
    /** A length with a larger prime factor takes Bluestein's algorithm. */
    int MAX_PRIME = 31;

    int MAX_SIZE = 32;

    /** By size, from one. Plans share them. */
    List<Butterfly> ALL =
            IntStream.rangeClosed(1, MAX_SIZE).mapToObj(Butterfly::make).toList();

    static Butterfly of(int size) {
        return ALL.get(size - 1);
    }

    private static Butterfly make(int size) {
        int prime = Factors.least(size);
        if (prime == size) {
            return new Prime(size, Turn.all(size));
        }
        int first = size % 4 == 0 && size > 4 ? 4 : prime;
        int second = size / first;
        return second % prime == 0
                ? new Twiddled(size, make(first), make(second), Turn.all(size))
                : new Coprime(size, make(first), make(second));
    }

    int size();

    Point[] apply(Precision precision, Point[] in);

    /** A constant twiddle factor. */
    record Turn(double re, double im) {
        /** Quarter turns are exact, and the others are as accurate as their nearest quarter turn allows. */
        static Turn[] all(int period) {
            return IntStream.range(0, period).mapToObj(k -> of(k, period)).toArray(Turn[]::new);
        }

        private static Turn of(int k, int period) {
            int quarters = Math.round(4f * k / period);
            double angle = Math.PI / 2 * (4 * k - quarters * period) / period;
            Turn turn = new Turn(StrictMath.cos(angle), -StrictMath.sin(angle));
            for (int i = 0; i < quarters; i++) {
                turn = new Turn(turn.im, -turn.re);
            }
            return turn;
        }

        Point apply(Precision precision, Point value) {
            if (re == 1) {
                return value;
            }
            return im == -1 ? value.timesMinusI() : value.times(precision.of(re, im));
        }
    }

    /** Points at opposite positions share their products. */
    @SuppressWarnings("ArrayRecordComponent")
    record Prime(int size, Turn[] turns) implements Butterfly {
        @Override
        public Point[] apply(Precision precision, Point[] in) {
            if (size <= 2) {
                return size == 1 ? in : new Point[] {in[0].plus(in[1]), in[0].minus(in[1])};
            }
            Point[] out = new Point[size];
            Point[] pairs = new Point[size];
            out[0] = in[0];
            for (@Unroll int j = 1; j <= size / 2; j++) {
                pairs[j] = in[j].plus(in[size - j]);
                pairs[size - j] = in[size - j].minus(in[j]).timesMinusI();
                out[0] = out[0].plus(pairs[j]);
            }
            for (@Unroll int k = 1; k <= size / 2; k++) {
                Point even = pairs[1].scaledPlus(precision.both(turns[k].re()), in[0]);
                Point odd = pairs[size - 1].scaled(precision.both(turns[k].im()));
                for (@Unroll int j = 2; j <= size / 2; j++) {
                    Turn turn = turns[j * k % size];
                    even = pairs[j].scaledPlus(precision.both(turn.re()), even);
                    odd = pairs[size - j].scaledPlus(precision.both(turn.im()), odd);
                }
                out[k] = even.plus(odd);
                out[size - k] = even.minus(odd);
            }
            return out;
        }
    }

    /** A step of Cooley and Tukey. */
    @SuppressWarnings("ArrayRecordComponent")
    record Twiddled(int size, Butterfly first, Butterfly second, Turn[] turns) implements Butterfly {
        @Override
        public Point[] apply(Precision precision, Point[] in) {
            Point[] between = new Point[size];
            for (@Unroll int j = 0; j < second.size(); j++) {
                Point[] column = first.apply(precision, gather(in, j, second.size(), first.size()));
                for (@Unroll int k = 0; k < first.size(); k++) {
                    between[k * second.size() + j] = turns[j * k].apply(precision, column[k]);
                }
            }
            Point[] out = new Point[size];
            for (@Unroll int k = 0; k < first.size(); k++) {
                Point[] row = second.apply(precision, gather(between, k * second.size(), 1, second.size()));
                for (@Unroll int j = 0; j < second.size(); j++) {
                    out[k + j * first.size()] = row[j];
                }
            }
            return out;
        }
    }

    /** A step of Good and Thomas, for factors with no common divisor, which needs no twiddles. */
    record Coprime(int size, Butterfly first, Butterfly second) implements Butterfly {
        @Override
        public Point[] apply(Precision precision, Point[] in) {
            Point[] between = new Point[size];
            for (@Unroll int j = 0; j < second.size(); j++) {
                Point[] column = first.apply(precision, gather(in, j * first.size(), second.size(), first.size()));
                for (@Unroll int k = 0; k < first.size(); k++) {
                    between[k * second.size() + j] = column[k];
                }
            }
            Point[] out = new Point[size];
            for (@Unroll int k = 0; k < first.size(); k++) {
                Point[] row = second.apply(precision, gather(between, k * second.size(), 1, second.size()));
                for (@Unroll int position = k; position < size; position += first.size()) {
                    out[position] = row[position % second.size()];
                }
            }
            return out;
        }
    }

    /** It wraps round at the end of the values. */
    static Point[] gather(Point[] values, int from, int stride, int count) {
        Point[] some = new Point[count];
        for (@Unroll int i = 0; i < count; i++) {
            some[i] = values[(from + i * stride) % values.length];
        }
        return some;
    }
}

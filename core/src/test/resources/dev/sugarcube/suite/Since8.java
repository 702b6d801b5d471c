import dev.sugarcube.Comptime;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Unroll;
import java.util.Iterator;
import java.util.function.BiFunction;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** What compilers translate in different ways. Each public method makes a kernel; those named "fail" throw. */
public class Since8 {
    private static final int[] PRIMES = {2, 3, 5, 7};
    private static final IntUnaryOperator TWICE = x -> 2 * x;

    private int gain = 3;

    private enum Turn {
        LEFT,
        RIGHT {
            @Override
            int sign() {
                return -1;
            }
        },
        NONE;

        int sign() {
            return 1;
        }
    }

    private interface Curve {
        int[] KNOTS = {4, 9};

        int at(int x);

        default Curve shifted(int by) {
            return x -> at(x + by) + KNOTS[x & 1];
        }

        static Curve line() {
            return x -> x;
        }
    }

    private static final class Counter implements Iterable<Integer> {
        private int count;

        private Counter(int count) {
            this.count = count;
        }

        private int bump() {
            return ++count;
        }

        @Override
        public Iterator<Integer> iterator() {
            return new Iterator<Integer>() {
                private int next;

                @Override
                public boolean hasNext() {
                    return next < count;
                }

                @Override
                public Integer next() {
                    return next++;
                }
            };
        }
    }

    private class Amplifier {
        private int apply(int x) {
            return gain * x;
        }
    }

    public static Kernel1D loops(int[] in, int[] out) {
        return i -> {
            int x = in[i];
            outer:
            for (int k = 0; k < 5 && x != 7; k++) {
                int left = 3;
                while (left-- > 0 || x % 11 == 0 && left > -4) {
                    if (x % 5 == 0) {
                        x++;
                        continue outer;
                    }
                    if (x > 900L) {
                        break outer;
                    }
                    x = 2 * x + (x < 0.5f ? 9 : -1);
                }
                do {
                    x -= PRIMES[k & 3];
                } while (x > 500);
            }
            out[i] = x;
        };
    }

    public static Kernel1D enums(int[] in, int[] out) {
        return i -> {
            Turn turn = Turn.values()[Math.floorMod(in[i], 3)];
            switch (turn) {
                case LEFT:
                    out[i] += 10;
                // fall through
                case RIGHT:
                    out[i] += 100 * turn.sign();
                    break;
                default:
                    out[i] = turn.ordinal();
            }
        };
    }

    public static Kernel1D privateMembers(int[] in, int[] out) {
        Since8 outer = new Since8();
        return i -> {
            Counter counter = new Counter(in[i] & 3);
            counter.count += 2;
            for (int k : counter) {
                out[i] += outer.new Amplifier().apply(k);
            }
            out[i] += counter.bump();
        };
    }

    public static Kernel1D methodReferences(int[] in, int[] out) {
        IntBinaryOperator captured = (a, b) -> a - b;
        return i -> {
            IntFunction<Counter> create = Counter::new;
            IntFunction<long[]> allocate = length -> new long[2];
            IntFunction<int[]> ints = int[]::new;
            Supplier<Integer> bump = create.apply(in[i])::bump;
            BiFunction<Integer, Integer, Integer> sum = Integer::sum;
            out[i] = sum.apply(bump.get(), allocate.apply(i).length + ints.apply(3).length)
                    + Curve.line().shifted(i).at(TWICE.applyAsInt(captured.applyAsInt(in[i], 4)));
        };
    }

    public static Kernel1D anAnonymousClass(int[] in, int[] out) {
        int[][] grid = {{1, 2, 3}, {4, 5, 6}};
        return new Kernel1D() {
            @Override
            public void run(int i) {
                long[][] local = new long[2][3];
                local[i & 1][i % 3] += in[i];
                Integer boxed = in[i];
                boxed++;
                for (int[] row : grid) {
                    out[i] += row[i % 3] * (int) local[1][i % 3] + boxed;
                }
            }
        };
    }

    private static int power(int base, @Comptime int exponent) {
        return exponent == 0 ? 1 : base * power(base, exponent - 1);
    }

    public static Kernel1D annotations(int[] in, int[] out) {
        int taps = in.length / 10;
        return i -> {
            for (@Unroll int k = 0; k < taps; k++) {
                out[i] += power(in[i], k);
            }
            for (@Unroll int prime : PRIMES) {
                out[i] += power(i, prime);
            }
        };
    }

    public static Kernel1D failWithAMessage(int[] in, int[] out) {
        return i -> {
            if (i == 3) {
                throw new IllegalStateException("item " + i + " has " + in[i] / 2f + ' ' + (in[i] < 0));
            }
        };
    }

    public static Kernel1D failAnAssertion(int[] in, int[] out) {
        return i -> {
            assert i != 3 : i + " is odd";
        };
    }
}

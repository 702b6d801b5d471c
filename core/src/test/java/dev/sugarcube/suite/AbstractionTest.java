package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFaultsLikeJava;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Generics, lambdas, method references and boxes give Java's answer, and leave nothing in the code. */
class AbstractionTest {
    private static final IntUnaryOperator TRIPLE = x -> 3 * x;

    private final int[] xs = IntStream.range(-140, 140).toArray();

    private interface Monoid<T> {
        T zero();

        T combine(T first, T second);

        default T fold(int count, IntFunction<? extends T> term) {
            T total = zero();
            for (int k = 0; k < count; k++) {
                total = combine(total, term.apply(k));
            }
            return total;
        }
    }

    private enum Sum implements Monoid<Long> {
        INSTANCE;

        @Override
        public Long zero() {
            return 0L;
        }

        @Override
        public Long combine(Long first, Long second) {
            return first + second;
        }
    }

    private record Both<T>(Monoid<T> inner) implements Monoid<Two<T>> {
        @Override
        public Two<T> zero() {
            return new Two<>(inner.zero(), inner.zero());
        }

        @Override
        public Two<T> combine(Two<T> first, Two<T> second) {
            return new Two<>(inner.combine(first.left(), second.left()), inner.combine(first.right(), second.right()));
        }
    }

    private record Two<T>(T left, T right) {}

    private record Vec(float x, float y) {
        Vec zip(Vec other, BinaryOperator<Float> operator) {
            return new Vec(operator.apply(x, other.x), operator.apply(y, other.y));
        }
    }

    @SuppressWarnings("ImmutableEnumChecker") // Its lambdas capture nothing.
    private enum Step {
        HALVE(2, x -> x / 2),
        NEGATE(5, Math::negateExact) {
            @Override
            int apply(int x) {
                return super.apply(x) + 1;
            }
        },
        SQUARE(7, x -> x * x);

        private final int weight;
        private final IntUnaryOperator operation;

        Step(int weight, IntUnaryOperator operation) {
            this.weight = weight;
            this.operation = operation;
        }

        int apply(int x) {
            return weight * operation.applyAsInt(x);
        }
    }

    private static final class Tally implements Iterable<Integer> {
        private int total;

        void add(long amount) {
            total += (int) amount;
        }

        @Override
        public Iterator<Integer> iterator() {
            return new Iterator<>() {
                private int next;

                @Override
                public boolean hasNext() {
                    return next < (total & 7);
                }

                @Override
                public Integer next() {
                    return next++;
                }
            };
        }
    }

    @OnEveryDevice
    void genericCodeCarriesBoxesInRecords(Device device) {
        assertSameAsJava(
                device,
                new long[xs.length],
                out -> i -> {
                    Two<Long> sums = new Both<>(Sum.INSTANCE).fold(i & 7, k -> new Two<>((long) xs[i] << k, (long) k));
                    out[i] = 100 * sums.left() + sums.right();
                },
                xs);
    }

    @OnEveryDevice
    void everyKindOfMethodReference(Device device) {
        assertSameAsJava(
                device,
                new int[xs.length],
                out -> i -> {
                    Supplier<Tally> create = Tally::new;
                    Tally tally = create.get();
                    IntConsumer bound = tally::add;
                    BiConsumer<Tally, Integer> unbound = Tally::add;
                    IntFunction<int[]> allocate = int[]::new;
                    Function<Integer, Long> widen = Long::valueOf;
                    ToIntFunction<Long> narrow = Number::intValue;
                    bound.accept(xs[i]);
                    unbound.accept(tally, allocate.apply(3).length);
                    for (int k : tally) {
                        out[i] += narrow.applyAsInt(widen.andThen(Math::abs).apply(k - xs[i]));
                    }
                },
                xs);
    }

    @OnEveryDevice
    @SuppressWarnings({"OptionalEquality", "ReferenceEquality"}) // Java's answer to that is what is tested.
    void theJdksCombinatorsAndOptionals(Device device) {
        assertSameAsJava(
                device,
                new int[xs.length],
                out -> i -> {
                    Comparator<Two<Integer>> order =
                            Comparator.<Two<Integer>>comparingInt(Two::left).thenComparing(Two::right);
                    Optional<Integer> half =
                            Optional.of(xs[i]).filter(x -> x % 2 == 0).map(x -> x / 2);
                    IntPredicate positive = x -> x > 0;
                    out[i] = Integer.signum(order.compare(new Two<>(i % 3, half.orElse(7)), new Two<>(1, 7)))
                            + (positive.negate().or(x -> x > 99).test(xs[i]) ? 10 : 20)
                            + (half == Optional.<Integer>empty() ? 40 : 0)
                            + ((i % 2 == 0 ? OptionalInt.empty() : OptionalInt.of(0)) == OptionalInt.empty() ? 80 : 0)
                            + TRIPLE.andThen(TRIPLE).applyAsInt(100 * xs[i]);
                },
                xs);
    }

    @OnEveryDevice
    void enumsHaveFieldsBodiesAndLambdas(Device device) {
        assertSameAsJava(
                device,
                new int[xs.length],
                out -> i -> {
                    int x = Step.values()[i % 3].apply(xs[i]);
                    for (Step step : Step.values()) {
                        x += step.apply(x & 255);
                    }
                    out[i] = x;
                },
                xs);
    }

    @OnEveryDevice
    @SuppressWarnings({"ReferenceEquality", "BoxedPrimitiveEquality"})
    void smallBoxesAreSharedAsInJava(Device device) {
        Integer captured = 100;
        assertSameAsJava(
                device,
                new int[xs.length],
                out -> i -> {
                    Integer first = xs[i];
                    Integer second = xs[i];
                    Integer either = i % 2 == 0 ? first : second;
                    Boolean negative = xs[i] < 0;
                    Character letter = (char) i;
                    out[i] = (first == second ? 1 : 0)
                            + (either == first ? 2 : 0)
                            + (first == captured ? 4 : 0)
                            + (first.equals(second) ? 8 : 0)
                            + (negative == Boolean.TRUE ? 16 : 0)
                            + (letter == Character.valueOf((char) i) ? 32 : 0);
                },
                xs);
    }

    @OnEveryDevice
    void capturedBoxesAreCurrentAndANullOneFaults(Device device) {
        Float[] factors = {2f, -0.5f};
        Function<float[], Kernel1D> scale = out -> i -> out[i] = xs[i] * factors[i & 1];

        assertSameAsJava(device, new float[xs.length], scale, xs);
        factors[1] = 7f;
        assertSameAsJava(device, new float[xs.length], scale, xs);
        Arrays.fill(factors, 1, 2, null);
        assertFaultsLikeJava(device, 2, scale.apply(new float[2]), "null");
    }

    @OnEveryDevice
    void capturedListsAreCurrent(Device device) {
        List<Vec> points = new ArrayList<>(List.of(new Vec(1, 2), new Vec(3, -4)));
        List<Integer> weights = List.of(5, 7, 11);
        Function<float[], Kernel1D> kernel = out -> i -> {
            for (Vec point : points) {
                out[i] = 2 * out[i] + point.x() * weights.get(i % weights.size());
            }
            List.of(xs[i], weights.getLast())
                    .forEach(term -> out[i] += term * points.getFirst().y());
        };
        assertSameAsJava(device, new float[xs.length], kernel, xs);
        points.set(0, new Vec(9, 8));
        assertSameAsJava(device, new float[xs.length], kernel, xs);
        points.add(new Vec(-6, 1));
        assertSameAsJava(device, new float[xs.length], kernel, xs);

        Diagnostics.assertFault(() -> device.forEach(4, i -> xs[i] = weights.get(i)), "Index 3", "list weights");
        points.addAll(Collections.nCopies(62, new Vec(0, 0)));
        assertSameAsJava(device, new float[xs.length], kernel, xs);
    }

    @Test
    void recordsBoxesAndLambdasCompileToTheCodeOfScalars() {
        float[] in = new float[64];
        float[] out = new float[64];
        KernelCode scalars = KernelCode.of(64, i -> {
            float x = 0;
            float y = 1;
            for (float value : in) {
                x += value;
                y += i;
            }
            out[i] = x * y;
        });
        KernelCode objects = KernelCode.of(64, i -> {
            Vec sum = new Vec(0, 1);
            for (float value : in) {
                sum = sum.zip(new Vec(value, i), Float::sum);
            }
            out[i] = sum.x() * sum.y();
        });

        assertThat(operations(objects)).isEqualTo(operations(scalars));
    }

    /** The code's lines in no order, and without their comments and the numbers in names. */
    private static List<String> operations(KernelCode code) {
        return code.text(KernelCode.Language.WGSL)
                .lines()
                .map(line -> line.replaceAll("//.*|(?<=[a-z])\\d+", "").strip())
                .filter(line -> !line.isEmpty())
                .sorted()
                .toList();
    }
}

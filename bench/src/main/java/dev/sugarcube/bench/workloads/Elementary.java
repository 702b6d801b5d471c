package dev.sugarcube.bench.workloads;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A function of {@code Math} that is not exact, with its true value and the arguments that it is measured on. */
record Elementary(String name, Formula formula, BinaryOperator<Precise> truth, Range first, Range second) {
    private static final Range UNUSED = new Range(1, 1);
    private static final Range WIDE = new Range(-1e30, 1e30);
    private static final Range POSITIVE = new Range(0, 1e30);
    private static final Range EXPONENTS = new Range(-80, 80);
    private static final Range ANGLES = new Range(-1e9, 1e9);
    private static final Range UNIT = new Range(-1, 1);
    private static final Precise LN_10 = Precise.of(10).log();

    static final List<Elementary> ALL = List.of(
            of("exp", (x, _) -> Math.exp(x), Precise::exp, EXPONENTS),
            of("expm1", (x, _) -> Math.expm1(x), Precise::expm1, EXPONENTS),
            of("log", (x, _) -> Math.log(x), Precise::log, POSITIVE),
            of("log10", (x, _) -> Math.log10(x), x -> x.log().over(LN_10), POSITIVE),
            of("log1p", (x, _) -> Math.log1p(x), Precise::log1p, new Range(-0.999, 1e30)),
            new Elementary(
                    "pow", Math::pow, (x, y) -> x.log().times(y).exp(), new Range(0.01, 100), new Range(-18, 18)),
            of("sqrt", (x, _) -> Math.sqrt(x), Precise::sqrt, POSITIVE),
            of("cbrt", (x, _) -> Math.cbrt(x), Precise::cbrt, WIDE),
            new Elementary(
                    "hypot", Math::hypot, (x, y) -> x.times(x).plus(y.times(y)).sqrt(), WIDE, WIDE),
            of("sin", (x, _) -> Math.sin(x), Precise::sin, ANGLES),
            of("cos", (x, _) -> Math.cos(x), Precise::cos, ANGLES),
            of("tan", (x, _) -> Math.tan(x), x -> x.sin().over(x.cos()), ANGLES),
            of("asin", (x, _) -> Math.asin(x), x -> Precise.atan2(x, x.complement()), UNIT),
            of("acos", (x, _) -> Math.acos(x), x -> Precise.atan2(x.complement(), x), UNIT),
            of("atan", (x, _) -> Math.atan(x), x -> Precise.atan2(x, Precise.ONE), WIDE),
            new Elementary("atan2", Math::atan2, Precise::atan2, ANGLES, ANGLES),
            of("sinh", (x, _) -> Math.sinh(x), Precise::sinh, EXPONENTS),
            of("cosh", (x, _) -> Math.cosh(x), Precise::cosh, EXPONENTS),
            of("tanh", (x, _) -> Math.tanh(x), x -> x.sinh().over(x.cosh()), EXPONENTS));

    interface Formula extends DoubleBinaryOperator, Serializable {}

    record Range(double least, double most) {
        private static final double SMALLEST = 1e-12;

        /** A third are spread evenly, a third over the orders of magnitude, and a third where most arguments lie. */
        double sample(SplittableRandom random) {
            double magnitude = Math.exp(random.nextDouble(Math.log(SMALLEST), Math.log(most)));
            double value = switch (random.nextInt(3)) {
                case 0 -> least + (most - least) * random.nextDouble();
                case 1 -> random.nextBoolean() ? magnitude : -magnitude;
                default -> random.nextDouble(-4, 4);
            };
            return least <= value && value <= most ? value : sample(random);
        }

        @Override
        public String toString() {
            return Stream.of(least, most)
                    .map(bound -> Math.abs(bound) < 1e6
                            ? BigDecimal.valueOf(bound).stripTrailingZeros().toPlainString()
                            : bound.toString().replace(".0E", "e"))
                    .collect(Collectors.joining(" to "));
        }
    }

    private static Elementary of(String name, Formula formula, UnaryOperator<Precise> truth, Range range) {
        return new Elementary(name, formula, (x, _) -> truth.apply(x), range, UNUSED);
    }

    String arguments() {
        return second.equals(UNUSED) || second.equals(first) ? first.toString() : first + "; " + second;
    }
}

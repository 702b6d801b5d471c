package dev.sugarcube.bench.workloads;

/** A number of about 31 digits, as the sum of two doubles: enough to measure a double's error to a hundredth of an ulp. */
record Precise(double high, double low) {
    static final Precise ONE = of(1);
    private static final Precise LN_2 = new Precise(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
    private static final double[] HALF_PI = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};

    /** Series stop at terms that are this much smaller than their sums. */
    private static final double NEGLIGIBLE = 0x1p-90;

    static Precise of(double value) {
        return new Precise(value, 0);
    }

    private static Precise sum(double a, double b) {
        double sum = a + b;
        double fromB = sum - a;
        return new Precise(sum, (a - (sum - fromB)) + (b - fromB));
    }

    Precise plus(Precise other) {
        Precise highs = sum(high, other.high);
        Precise lows = sum(low, other.low);
        Precise partial = sum(highs.high, highs.low + lows.high);
        return sum(partial.high, partial.low + lows.low);
    }

    Precise minus(Precise other) {
        return plus(other.scaled(-1));
    }

    /** The product with a power of two or its negation. */
    Precise scaled(double factor) {
        return new Precise(high * factor, low * factor);
    }

    Precise times(Precise other) {
        double product = high * other.high;
        return sum(product, Math.fma(high, other.high, -product) + high * other.low + low * other.high);
    }

    Precise over(Precise other) {
        double first = high / other.high;
        return sum(first, minus(other.times(of(first))).high / other.high);
    }

    Precise sqrt() {
        Precise guess = of(Math.sqrt(high));
        return high == 0 ? guess : guess.plus(over(guess)).scaled(0.5);
    }

    Precise cbrt() {
        Precise guess = of(Math.cbrt(high));
        return guess.scaled(2).plus(over(guess.times(guess))).over(of(3));
    }

    Precise exp() {
        double doublings = Math.rint(high / LN_2.high);
        return minus(LN_2.times(of(doublings))).expm1().plus(ONE).scaled(Math.scalb(1.0, (int) doublings));
    }

    Precise expm1() {
        if (Math.abs(high) > 0.5) {
            return exp().minus(ONE);
        }
        Precise term = this;
        Precise sum = this;
        for (int n = 2; Math.abs(term.high) > NEGLIGIBLE * Math.abs(sum.high); n++) {
            term = term.times(this).over(of(n));
            sum = sum.plus(term);
        }
        return sum;
    }

    /** This and the other inverse functions take one step of Newton's method from the JDK's result. */
    Precise log() {
        if (Math.abs(high - 1) < 0.25) {
            return minus(ONE).log1p();
        }
        Precise guess = of(Math.log(high));
        return guess.plus(over(guess.exp()).minus(ONE));
    }

    Precise log1p() {
        if (Math.abs(high) > 0.5) {
            return plus(ONE).log();
        }
        Precise guess = of(Math.log1p(high));
        Precise back = guess.expm1();
        return guess.plus(minus(back).over(back.plus(ONE)));
    }

    Precise sinh() {
        return expm1().minus(scaled(-1).expm1()).scaled(0.5);
    }

    Precise cosh() {
        return exp().plus(scaled(-1).exp()).scaled(0.5);
    }

    Precise sin() {
        return sin(0);
    }

    Precise cos() {
        return sin(1);
    }

    /** The sine of an angle that is larger by some right angles. */
    private Precise sin(int rightAngles) {
        double quarters = Math.rint(high / HALF_PI[0]);
        Precise rest = this;
        for (double part : HALF_PI) {
            rest = rest.minus(of(part).times(of(quarters)));
        }
        long quadrant = (long) quarters + rightAngles;
        boolean isCosine = (quadrant & 1) == 1;
        Precise term = isCosine ? ONE : rest;
        Precise sum = term;
        for (double n = isCosine ? 2 : 3; Math.abs(term.high) > NEGLIGIBLE * Math.abs(sum.high); n += 2) {
            term = term.times(rest).times(rest).over(of(-n * (n - 1)));
            sum = sum.plus(term);
        }
        return sum.scaled((quadrant & 2) == 0 ? 1 : -1);
    }

    static Precise atan2(Precise y, Precise x) {
        Precise guess = of(Math.atan2(y.high, x.high));
        Precise sin = guess.sin();
        Precise cos = guess.cos();
        return guess.plus(y.times(cos).minus(x.times(sin)).over(x.times(cos).plus(y.times(sin))));
    }

    /** The cosine of the angle whose sine this is, or the reverse. */
    Precise complement() {
        return ONE.minus(this).times(ONE.plus(this)).sqrt();
    }
}

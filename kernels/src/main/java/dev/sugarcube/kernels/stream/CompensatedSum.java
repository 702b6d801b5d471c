package dev.sugarcube.kernels.stream;

import dev.sugarcube.kernels.types.ElementType;

/** A sum of doubles, and what its additions have rounded away. Knuth's two-sum finds that exactly, in any order. */
record CompensatedSum(double rounded, double error) {
    static final Fold<Double, CompensatedSum> FOLD = new Fold<>(
            Packings.converted(
                    Pair.packing(ElementType.doubles(), ElementType.doubles()),
                    sum -> new Pair<>(sum.rounded, sum.error),
                    pair -> new CompensatedSum(pair.first(), pair.second())),
            () -> new CompensatedSum(0, 0),
            CompensatedSum::plus,
            (a, b) -> new CompensatedSum(a.rounded, a.error + b.error).plus(b.rounded),
            true,
            0.0);

    private CompensatedSum plus(double term) {
        double sum = rounded + term;
        double added = sum - rounded;
        return new CompensatedSum(sum, error + ((rounded - (sum - added)) + (term - added)));
    }

    /** An infinite term makes the error a NaN, and the plain sum is then the right one. */
    double value() {
        return Double.isFinite(error) ? rounded + error : rounded;
    }
}

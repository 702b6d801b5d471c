package dev.sugarcube.kernels;

/** A complex number of doubles, as the lambdas of an {@link Fft} take and give it. In a kernel it is two registers. */
public record DoubleComplex(double re, double im) {
    /** The sum. */
    public DoubleComplex plus(DoubleComplex other) {
        return new DoubleComplex(re + other.re, im + other.im);
    }

    /** The difference. */
    public DoubleComplex minus(DoubleComplex other) {
        return new DoubleComplex(re - other.re, im - other.im);
    }

    /** The complex product. */
    public DoubleComplex times(DoubleComplex other) {
        return new DoubleComplex(re * other.re - im * other.im, re * other.im + im * other.re);
    }

    /** Both parts times a real. */
    public DoubleComplex times(double factor) {
        return new DoubleComplex(re * factor, im * factor);
    }

    /** The number with its imaginary part negated. */
    public DoubleComplex conjugate() {
        return new DoubleComplex(re, -im);
    }

    /** The square of the magnitude. */
    public double power() {
        return re * re + im * im;
    }
}

package dev.sugarcube.kernels;

/** A complex number of floats, as the lambdas of an {@link Fft} take and give it. In a kernel it is two registers. */
public record Complex(float re, float im) {
    /** The sum. */
    public Complex plus(Complex other) {
        return new Complex(re + other.re, im + other.im);
    }

    /** The difference. */
    public Complex minus(Complex other) {
        return new Complex(re - other.re, im - other.im);
    }

    /** The complex product. */
    public Complex times(Complex other) {
        return new Complex(re * other.re - im * other.im, re * other.im + im * other.re);
    }

    /** Both parts times a real. */
    public Complex times(float factor) {
        return new Complex(re * factor, im * factor);
    }

    /** The number with its imaginary part negated. */
    public Complex conjugate() {
        return new Complex(re, -im);
    }

    /** The square of the magnitude. */
    public float power() {
        return re * re + im * im;
    }
}

package dev.sugarcube.kernels.fft;

/** The prime factors of lengths. */
final class Factors {
    private Factors() {}

    /** The least prime factor if a butterfly takes it, or else the number itself. */
    static int least(int number) {
        for (int factor = 2; factor <= Butterfly.MAX_PRIME; factor++) {
            if (number % factor == 0) {
                return factor;
            }
        }
        return number;
    }

    /** Whether butterflies take all its prime factors. */
    static boolean isSmooth(int number) {
        int factor = least(number);
        return number == 1 || (factor <= Butterfly.MAX_PRIME && isSmooth(number / factor));
    }
}

package dev.sugarcube.runtime;

/**
 * How to launch.
 *
 * @param checked whether indices and divisors are checked
 * @param dry whether the kernel is only compiled
 * @param fastMath whether floats may give up Java's bits for speed
 */
public record LaunchMode(boolean checked, boolean dry, boolean fastMath) {
    public static final LaunchMode DEFAULT = new LaunchMode(true, false, false);

    public LaunchMode asUnchecked() {
        return new LaunchMode(false, dry, fastMath);
    }

    public LaunchMode asDry() {
        return new LaunchMode(checked, true, fastMath);
    }

    public LaunchMode asFastMath() {
        return new LaunchMode(checked, dry, true);
    }
}

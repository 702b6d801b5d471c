package dev.sugarcube.runtime;

/**
 * How to launch.
 *
 * @param checked whether indices and divisors are checked
 * @param dry whether the kernel is only compiled
 */
public record LaunchMode(boolean checked, boolean dry) {
    public static final LaunchMode DEFAULT = new LaunchMode(true, false);
}

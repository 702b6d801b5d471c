package dev.sugarcube.runtime;

import java.util.List;

/**
 * How to launch.
 *
 * @param checked whether indices and divisors are checked
 * @param dry whether the kernel is only compiled
 * @param fastMath whether floats may give up Java's bits for speed
 * @param outputs what the launch is promised to overwrite
 */
public record LaunchMode(boolean checked, boolean dry, boolean fastMath, List<Output> outputs) {
    public static final LaunchMode DEFAULT = new LaunchMode(true, false, false, List.of());

    public LaunchMode asUnchecked() {
        return new LaunchMode(false, dry, fastMath, outputs);
    }

    public LaunchMode asDry() {
        return new LaunchMode(checked, true, fastMath, outputs);
    }

    public LaunchMode asFastMath() {
        return new LaunchMode(checked, dry, true, outputs);
    }

    public LaunchMode overwriting(List<Output> promised) {
        return new LaunchMode(checked, dry, fastMath, promised);
    }
}

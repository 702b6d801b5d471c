package dev.sugarcube.runtime.launch;

import java.util.List;

/**
 * What the views of a launcher have asked for.
 *
 * @param checked whether indices and divisors are checked
 * @param dry whether the kernel is only compiled
 * @param fastMath whether floats may give up Java's bits for speed
 * @param outputs what the launch is promised to overwrite
 */
public record LaunchOptions(boolean checked, boolean dry, boolean fastMath, List<PromisedOutput> outputs) {
    public static final LaunchOptions DEFAULT = new LaunchOptions(true, false, false, List.of());

    public LaunchOptions asUnchecked() {
        return new LaunchOptions(false, dry, fastMath, outputs);
    }

    public LaunchOptions asDry() {
        return new LaunchOptions(checked, true, fastMath, outputs);
    }

    public LaunchOptions asFastMath() {
        return new LaunchOptions(checked, dry, true, outputs);
    }

    public LaunchOptions overwriting(List<PromisedOutput> promised) {
        return new LaunchOptions(checked, dry, fastMath, promised);
    }
}

package dev.sugarcube.compiler.ir.matrix;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A device's layout for each format of sums. Vulkan leaves those to the driver, so each is measured when a kernel first needs
 * it. One that is empty has no pattern that code could rely on.
 */
public final class FragmentLayouts {
    /** Unwinds a compilation, which can start again once the layout has been measured. */
    public static final class Unmeasured extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final MatrixFormat sums;

        private Unmeasured(MatrixFormat sums) {
            super("The layout of a cooperative matrix of " + sums + " has not been measured", null, false, false);
            this.sums = sums;
        }

        public MatrixFormat sums() {
            return sums;
        }
    }

    private final Map<MatrixFormat, Optional<FragmentLayout>> known = new ConcurrentHashMap<>();

    /** For code that runs on no device. */
    public static FragmentLayouts all(FragmentLayout layout) {
        FragmentLayouts layouts = new FragmentLayouts();
        for (MatrixFormat format : MatrixFormat.values()) {
            layouts.note(format, Optional.of(layout));
        }
        return layouts;
    }

    /** Throws {@link Unmeasured} if it has not been noted. */
    public Optional<FragmentLayout> of(MatrixFormat sums) {
        if (!known.containsKey(sums)) {
            throw new Unmeasured(sums);
        }
        return known.getOrDefault(sums, Optional.empty());
    }

    public void note(MatrixFormat sums, Optional<FragmentLayout> layout) {
        known.putIfAbsent(sums, layout);
    }

    /** This goes into the key of cached code, where the driver's identity already decides the layouts. */
    @Override
    public String toString() {
        return "the driver's";
    }
}

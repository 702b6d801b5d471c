package dev.sugarcube.runtime.keep;

import dev.sugarcube.compiler.frontend.pack.PlainArrays;
import dev.sugarcube.runtime.transfer.Differences;

/** The elements of an array of primitives, which are handled in runs. */
final class PrimitiveContents implements Contents {
    @Override
    public Object copy(Object object) {
        return PlainArrays.copyOf(object);
    }

    @Override
    public boolean areSame(Object first, Object second) {
        return Differences.areSame(first, second);
    }

    @Override
    public void merge(Object base, Object changed, Object target, Differences.Conflicts conflicts) {
        Differences.merge(base, changed, target, conflicts);
    }
}

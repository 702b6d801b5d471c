package dev.sugarcube.kernels.fft;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a caller has asked for, beside the tensors.
 *
 * @param axes null for the last one
 * @param lengths null for those of the tensors
 * @param forwardShare the power of the number of points that a forward transform is divided by. The inverse takes the rest.
 * @param storesReals whether the store's lambda gives reals
 */
@SuppressWarnings("ArrayRecordComponent")
public record Request(
        int @Nullable [] axes,
        int @Nullable [] lengths,
        double forwardShare,
        @Nullable Lambda load,
        @Nullable Lambda store,
        boolean storesReals) {
    /** The four transforms. */
    public enum Kind {
        FORWARD("forward"),
        INVERSE("inverse"),
        FORWARD_REAL("forwardReal"),
        INVERSE_REAL("inverseReal");

        final String method;

        Kind(String method) {
            this.method = method;
        }

        boolean isInverse() {
            return this == INVERSE || this == INVERSE_REAL;
        }

        boolean isReal() {
            return this == FORWARD_REAL || this == INVERSE_REAL;
        }
    }

    /** A user's lambda on the points that a call loads or stores. */
    public interface Mapping extends Serializable {
        Point apply(Precision precision, Point value, int batch, int position);
    }

    public record Lambda(Mapping mapping, boolean takesDoubles) {}

    public Request withAxes(int[] given) {
        return new Request(given, lengths, forwardShare, load, store, storesReals);
    }

    public Request withLengths(int[] given) {
        return new Request(axes, given, forwardShare, load, store, storesReals);
    }

    public Request withForwardShare(double share) {
        return new Request(axes, lengths, share, load, store, storesReals);
    }

    public Request withLoad(Lambda lambda) {
        return new Request(axes, lengths, forwardShare, lambda, store, storesReals);
    }

    public Request withStore(Lambda lambda, boolean givesReals) {
        return new Request(axes, lengths, forwardShare, load, lambda, givesReals);
    }
}

package dev.sugarcube.kernels.product;

import java.util.List;

/**
 * A guess at the time that a tiled kernel takes, with the number of parts that makes it least. The figures behind it were fitted to
 * a Hopper GPU. They only rank the choices, so other GPUs need no more than the right proportions.
 */
public record Estimate<K extends Estimate.Kernel>(K kernel, Parts parts, double microseconds) {
    public interface Kernel {
        /** How many groups each part of the sums takes. */
        long groups(Product<?> product);

        /** How many terms a step adds to each sum, at most. */
        int depth();

        /** Splitting the sums gains nothing once each multiprocessor has so many groups. */
        int usefulGroups();

        /** The time in which one multiprocessor runs so many groups, on sums of that depth. */
        double microseconds(Product<?> product, long groups, int depth);
    }

    /** Parts are tried that give each multiprocessor so many groups. */
    private static final int[] GROUPS_PER_UNIT = {1, 2, 3, 4, 8, 16};

    /** Up to so many parts are tried too, to fill the last wave, if each multiprocessor has no more than so many groups. */
    private static final int FEW_PARTS = 4;

    private static final long FEW_GROUPS = 8;

    private static final double BYTES_PER_MICROSECOND = 3e6;

    /** The launch that adds the parts, and each partial sum's way there. */
    private static final double ADDING = 1.8;

    private static final double PER_PARTIAL_SUM = 1.8e-6;

    /** The earlier kernel wins a tie. */
    public static <K extends Kernel> Estimate<K> fastest(List<K> kernels, Product<?> product, int units) {
        Estimate<K> best = of(kernels.getFirst(), product, units, 1);
        for (K kernel : kernels) {
            best = best.or(of(kernel, product, units, 1));
            for (int groups : GROUPS_PER_UNIT) {
                int parts = groups > kernel.usefulGroups() ? 1 : (int) ((long) groups * units / kernel.groups(product));
                best = parts > 1 ? best.or(of(kernel, product, units, parts)) : best;
            }
            for (int parts = 2; parts <= FEW_PARTS && kernel.groups(product) <= FEW_GROUPS * units; parts++) {
                best = best.or(of(kernel, product, units, parts));
            }
        }
        return best;
    }

    private Estimate<K> or(Estimate<K> other) {
        return other.microseconds < microseconds ? other : this;
    }

    private static <K extends Kernel> Estimate<K> of(K kernel, Product<?> product, int units, int wantedParts) {
        Parts parts = Parts.of(product.depth(), wantedParts, kernel.depth());
        long groups = Math.ceilDiv(kernel.groups(product) * parts.count(), units);
        double work = kernel.microseconds(product, groups, parts.count() == 1 ? product.depth() : parts.length());
        double elements = product.multiplications() / product.depth();
        double inputs = product.multiplications() / product.rows() + product.multiplications() / product.columns();
        double traffic = (inputs + elements) * product.a().elementBytes() / BYTES_PER_MICROSECOND;
        // The two overlap, but not perfectly.
        double both = Math.sqrt(Math.sqrt(work * work * work * work + traffic * traffic * traffic * traffic));
        double adding = parts.count() == 1 ? 0 : ADDING + PER_PARTIAL_SUM * parts.count() * elements;
        return new Estimate<>(kernel, parts, both + adding);
    }
}

package dev.sugarcube.kernels.fft;

/**
 * A position in a line, as the sum of a part that an item's points share and one that is mostly a constant. In that form the
 * compiler finds neighbours to access at once, and computes one address for them all.
 */
record Position(int first, int ahead) {
    static Position of(int value) {
        return new Position(value, 0);
    }

    int value() {
        return first + ahead;
    }

    /** Where it lies if the line's points are a stride apart from a start. */
    Position spread(int start, int stride) {
        return new Position(start + first * stride, ahead * stride);
    }

    int index(int start, int stride) {
        return spread(start, stride).value();
    }

    Position plus(int distance) {
        return new Position(first, ahead + distance);
    }

    Position atMost(int last) {
        return of(Math.min(value(), last));
    }
}

package dev.sugarcube.kernels.common;

/** Combines a range of a line on one CPU thread, in any order. */
public record Fold<T>(T identity, Operator<T> combiner, Line.Source<T> source) {
    /**
     * So many parts of a range are read side by side, and combined as a tree. HotSpot vectorises no larger one, and only its
     * result waits for the one before.
     */
    private static final int STREAMS = 4;

    /** A loop over the streams takes longer to enter than a shorter range takes. */
    private static final int MIN_STREAMED = 16;

    private static final int RUN = 128;

    /** A range of up to this length is one run. */
    public static final int MAX_SHORT = STREAMS * RUN;

    public Fold(Monoid<T> monoid, Line.Source<T> source) {
        this(monoid.identity(), monoid.combiner(), source);
    }

    public T of(Line line, int start, Size length) {
        return of(line, start, length, false);
    }

    /** Keeps each chain short, so that a sum rounds little. */
    public T inRuns(Line line, int start, Size length) {
        return of(line, start, length, true);
    }

    private T of(Line line, int start, Size length, boolean inRuns) {
        if (length.isConstant()) {
            return tree(line, start, length.get(), 1);
        }
        int each = length.get() < MIN_STREAMED ? 0 : length.get() / STREAMS;
        T total = inRuns ? identity : chain(line, start, each, each);
        for (int done = 0; inRuns && done < each; done += RUN) {
            total = combiner.combine(total, chain(line, start + done, Math.min(RUN, each - done), each));
        }
        for (int i = each * STREAMS; i < length.get(); i++) {
            total = combiner.combine(total, at(line, start + i));
        }
        return total;
    }

    private T chain(Line line, int start, int count, int streamLength) {
        T total = identity;
        for (int i = 0; i < count; i++) {
            total = combiner.combine(total, tree(line, start + i, STREAMS, streamLength));
        }
        return total;
    }

    public T at(Line line, int position) {
        return source.at(line.index(position), position);
    }

    /** Combines a constant number of evenly spaced positions. */
    public T tree(Line line, int first, int count, int step) {
        return Registers.generate(count, slot -> at(line, first + slot * step)).fold(combiner);
    }
}

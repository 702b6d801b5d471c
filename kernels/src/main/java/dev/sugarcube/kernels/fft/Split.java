package dev.sugarcube.kernels.fft;

import dev.sugarcube.Comptime;
import dev.sugarcube.kernels.common.Divisor;

/**
 * Numbers the parts of all lines, each of which is a line of a shorter transform. A part has every {@code parts}th point.
 *
 * @param isAcross whether neighbouring numbers are the same part of neighbouring lines
 */
record Split(int lines, int parts, @Comptime boolean isAcross, Divisor inner) {
    static Split of(int lines, int parts, boolean isAcross) {
        return new Split(lines, parts, isAcross, Divisor.of(isAcross ? lines : parts));
    }

    int count() {
        return lines * parts;
    }

    int line(int number) {
        return isAcross ? inner.remainder(number) : quotient(number, lines);
    }

    int part(int number) {
        return isAcross ? quotient(number, parts) : inner.remainder(number);
    }

    /** The clamp changes nothing, but proves indices. */
    private int quotient(int number, int bound) {
        return Math.max(Math.min(inner.quotient(number), bound - 1), 0);
    }

    Source of(Source whole) {
        return number -> {
            Source.Line line = whole.line(line(number));
            int first = part(number);
            return position -> line.at(position.spread(first, parts));
        };
    }

    /** Each part has a run of neighbouring points instead. */
    Source runsOf(Source whole, int length) {
        return number -> {
            Source.Line line = whole.line(line(number));
            int first = part(number) * length;
            return position -> line.at(position.spread(first, 1));
        };
    }

    Sink intoRuns(Sink whole, int length) {
        return number -> {
            Sink.Line line = whole.line(line(number));
            int first = part(number) * length;
            return (position, value) -> line.set(position.spread(first, 1), value);
        };
    }

    Sink into(Sink whole) {
        return number -> {
            Sink.Line line = whole.line(line(number));
            int first = part(number);
            return (position, value) -> line.set(position.spread(first, parts), value);
        };
    }
}

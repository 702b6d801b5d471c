package dev.sugarcube.compiler.frontend.pack;

import java.util.stream.IntStream;

/** Spreads a long loop over the common pool, since one core cannot follow references as fast as memory delivers. */
final class Chunks {
    private static final int LENGTH = 1 << 15;

    interface Loop {
        void run(int from, int to);
    }

    private Chunks() {}

    static void run(int from, int to, Loop loop) {
        if (to - from < 2 * LENGTH) {
            loop.run(from, to);
            return;
        }
        IntStream.range(0, Math.ceilDiv(to - from, LENGTH)).parallel().forEach(chunk -> {
            int start = from + chunk * LENGTH;
            loop.run(start, start + Math.min(LENGTH, to - start));
        });
    }
}

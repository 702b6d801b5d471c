package dev.sugarcube.kernels.stream;

import dev.sugarcube.kernels.types.Packing;
import java.util.function.IntUnaryOperator;

/** Two values. */
record Pair<A, B>(A first, B second) {
    private record Both<A, B>(Packing<A> first, Packing<B> second) implements Packing<Pair<A, B>> {
        @Override
        public int words() {
            return first.words() + second.words();
        }

        @Override
        public int word(Pair<A, B> pair, int which) {
            return which < first.words()
                    ? first.word(pair.first, which)
                    : second.word(pair.second, which - first.words());
        }

        @Override
        public Pair<A, B> assemble(IntUnaryOperator word) {
            return new Pair<>(first.assemble(word), second.assemble(which -> word.applyAsInt(first.words() + which)));
        }
    }

    static <A, B> Packing<Pair<A, B>> packing(Packing<A> first, Packing<B> second) {
        return new Both<>(first, second);
    }
}

package dev.sugarcube.kernels.types;

import dev.sugarcube.RecordType;
import java.util.function.IntUnaryOperator;

/** Records of one class. */
public record RecordPacking<T>(RecordType<T> type) implements Packing<T> {
    @Override
    public int words() {
        return type.words();
    }

    @Override
    public int word(T value, int which) {
        return type.word(value, which);
    }

    @Override
    public T assemble(IntUnaryOperator word) {
        return type.fromWords(word);
    }
}

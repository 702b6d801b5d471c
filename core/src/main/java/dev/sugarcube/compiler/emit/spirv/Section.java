package dev.sugarcube.compiler.emit.spirv;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A growing run of instructions. */
final class Section {
    private int[] words = new int[64];
    private int size;

    void add(Op op, int... operands) {
        reserve(operands.length + 1);
        words[size++] = (operands.length + 1) << 16 | op.code;
        System.arraycopy(operands, 0, words, size, operands.length);
        size += operands.length;
    }

    /** Moves the other's instructions to the end of this one. */
    void take(Section other) {
        reserve(other.size);
        System.arraycopy(other.words, 0, words, size, other.size);
        size += other.size;
        other.size = 0;
    }

    private void reserve(int more) {
        if (size + more > words.length) {
            words = Arrays.copyOf(words, 2 * (size + more));
        }
    }

    int size() {
        return size;
    }

    void writeTo(IntBuffer out) {
        out.put(words, 0, size);
    }

    static int[] concat(int[] first, int... second) {
        int[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }

    /** A literal string: UTF-8, ended and padded by zeros. */
    static int[] string(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        int[] packed = new int[bytes.length / 4 + 1];
        ByteBuffer.wrap(Arrays.copyOf(bytes, 4 * packed.length))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asIntBuffer()
                .get(packed);
        return packed;
    }
}

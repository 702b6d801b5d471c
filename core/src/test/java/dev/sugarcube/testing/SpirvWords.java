package dev.sugarcube.testing;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;

/** A SPIR-V module as a list of instructions, which may be changed. The numbers are those of the specification. */
final class SpirvWords {
    static final int OP_EXECUTION_MODE = 16;
    static final int OP_CAPABILITY = 17;
    static final int OP_DECORATE = 71;

    private static final int HEADER_WORDS = 5;

    private final int[] header = new int[HEADER_WORDS];
    private final List<int[]> instructions = new ArrayList<>();

    SpirvWords(byte[] module) {
        IntBuffer words = ByteBuffer.wrap(module).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
        words.get(header);
        while (words.hasRemaining()) {
            instructions.add(new int[words.get(words.position()) >>> Short.SIZE]);
            words.get(instructions.getLast());
        }
    }

    List<int[]> all(int op) {
        return instructions.stream().filter(words -> (words[0] & 0xFFFF) == op).toList();
    }

    /** Adds an instruction after the first of its kind, and so in the section where it belongs. */
    void add(int op, int... operands) {
        int[] words = new int[1 + operands.length];
        words[0] = words.length << Short.SIZE | op;
        System.arraycopy(operands, 0, words, 1, operands.length);
        int first = 0;
        while ((instructions.get(first)[0] & 0xFFFF) != op) {
            first++;
        }
        instructions.add(first + 1, words);
    }

    byte[] toBytes() {
        int length = HEADER_WORDS
                + instructions.stream().mapToInt(words -> words.length).sum();
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * length).order(ByteOrder.LITTLE_ENDIAN);
        instructions.forEach(bytes.asIntBuffer().put(header)::put);
        return bytes.array();
    }
}

package dev.sugarcube.kernels;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Quantised blocks on the host, with a decoder that goes byte by byte and shares no code with the kernels'. */
@SuppressWarnings("ArrayRecordComponent") // None is compared.
record Weights(Quantization type, byte[] bytes) {
    /** Random bits, but for scales that keep the weights within about one. */
    static Weights random(java.util.random.RandomGenerator random, Quantization type, long count) {
        byte[] bytes = new byte[Math.toIntExact(count / type.blockLength() * type.blockBytes())];
        random.nextBytes(bytes);
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        float largest = switch (type) {
            case Q4_0 -> 8;
            case Q8_0 -> 128;
            case Q4_K -> 1024;
            case Q6_K -> 4096;
        };
        for (int block = 0; block < bytes.length; block += type.blockBytes()) {
            buffer.putShort(
                    block + (type == Quantization.Q6_K ? 208 : 0),
                    Float.floatToFloat16(random.nextFloat(-1, 1) / largest));
            if (type == Quantization.Q4_K) {
                buffer.putShort(block + 2, Float.floatToFloat16(random.nextFloat() / 128));
            }
        }
        return new Weights(type, bytes);
    }

    float get(long index) {
        int block = (int) (index / type.blockLength() * type.blockBytes());
        int i = (int) (index % type.blockLength());
        return switch (type) {
            case Q4_0 -> half(block) * (nibble(block + 2 + i % 16, i / 16) - 8);
            case Q8_0 -> half(block) * bytes[block + 2 + i];
            case Q4_K ->
                half(block) * sixBits(block + 4, i / 32, 0) * nibble(block + 16 + i / 64 * 32 + i % 32, i / 32 % 2)
                        - half(block + 2) * sixBits(block + 4, i / 32, 1);
            case Q6_K -> {
                int low = nibble(block + i / 128 * 64 + i % 64, i / 64 % 2);
                int high = unsigned(block + 128 + i / 128 * 32 + i % 32) >> (i / 32 % 4 * 2) & 3;
                yield half(block + 208) * bytes[block + 192 + i / 16] * (low + 16 * high - 32);
            }
        };
    }

    /** A run's scale if {@code which} is zero, and its minimum if that is one. */
    private int sixBits(int start, int run, int which) {
        int own = unsigned(start + 4 * which + run % 4);
        return run < 4 ? own % 64 : nibble(start + 4 + run, which) + own / 64 * 16;
    }

    private int nibble(int index, int which) {
        return unsigned(index) >> (4 * which) & 15;
    }

    private int unsigned(int index) {
        return Byte.toUnsignedInt(bytes[index]);
    }

    private float half(int index) {
        return Float.float16ToFloat((short) (unsigned(index) + 256 * unsigned(index + 1)));
    }
}

package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.DoubleVec;
import dev.sugarcube.FloatMath;
import dev.sugarcube.FloatVec;
import dev.sugarcube.IntVec;
import dev.sugarcube.Launcher;
import dev.sugarcube.LongArray;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import java.io.Serializable;
import java.util.function.IntFunction;

/**
 * Random numbers from Philox4x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw. It has no state: a
 * seed, a stream and a block's number give 128 bits, the same on the host and on every device. It is not for secrets.
 *
 * {@snippet :
 * Philox.fillNormal(gpu, weights, seed, 0);
 * gpu.forEach(n, i -> kept.set(i, Philox.uniform(seed, step.get(), i).get(0) < 0.9f ? x.get(i) : 0));
 * }
 *
 * <p>Different streams are independent, so give each use its own. An array is filled from blocks 0, 1 and so on, four
 * elements from each, or two longs or doubles. A longer array therefore starts as a shorter one does.
 */
public final class Philox {
    private static final int ROUNDS = 10;
    private static final long FIRST_MULTIPLIER = 0xD251_1F53L;
    private static final long SECOND_MULTIPLIER = 0xCD9E_8D57L;
    private static final int FIRST_KEY_STEP = 0x9E37_79B9;
    private static final int SECOND_KEY_STEP = 0xBB67_AE85;

    private static final int WORDS = 4;

    private interface Blocks extends Serializable {
        IntFunction<Number> lanesOf(int block);
    }

    private Philox() {}

    /**
     * A block of four ints, in a kernel or on the host. The key is the seed, and the counter is the block and then the
     * stream, each with its low word first.
     *
     * @param seed any number; it is the key of the generator
     * @param stream any number; it picks one of the seed's independent sequences, and has nothing to do with a device's streams
     * @param block the position in that sequence, counted in blocks of 128 bits
     */
    public static IntVec bits(long seed, long stream, long block) {
        int a = (int) block;
        int b = high(block);
        int c = (int) stream;
        int d = high(stream);
        for (@Unroll int round = 0; round < ROUNDS; round++) {
            long first = FIRST_MULTIPLIER * Integer.toUnsignedLong(a);
            long second = SECOND_MULTIPLIER * Integer.toUnsignedLong(c);
            a = high(second) ^ b ^ ((int) seed + round * FIRST_KEY_STEP);
            b = (int) second;
            c = high(first) ^ d ^ (high(seed) + round * SECOND_KEY_STEP);
            d = (int) first;
        }
        return IntVec.of(a, b, c, d);
    }

    /**
     * Four floats from 0 up to but not including 1, from the top 24 of each of those {@linkplain #bits bits}.
     *
     * @param seed any number; it is the key of the generator
     * @param stream any number; it picks one of the seed's independent sequences, and has nothing to do with a device's streams
     * @param block the position in that sequence, counted in blocks of 128 bits
     */
    public static FloatVec uniform(long seed, long stream, long block) {
        return uniform(bits(seed, stream, block), Float.PRECISION);
    }

    /**
     * Four floats of mean 0 and variance 1, by Box and Muller's transform of two {@linkplain #uniform uniform} pairs.
     *
     * @param seed any number; it is the key of the generator
     * @param stream any number; it picks one of the seed's independent sequences, and has nothing to do with a device's streams
     * @param block the position in that sequence, counted in blocks of 128 bits
     */
    public static FloatVec normal(long seed, long stream, long block) {
        FloatVec uniform = uniform(seed, stream, block);
        return FloatVec.generate(WORDS, lane -> {
            float radius = FloatMath.sqrt(-2 * FloatMath.log(1 - uniform.get(lane & ~1)));
            float angle = (float) Math.TAU * uniform.get(lane | 1);
            return radius * (lane % 2 == 0 ? FloatMath.cos(angle) : FloatMath.sin(angle));
        });
    }

    /**
     * Two doubles from 0 up to but not including 1, from the top 53 of each 64 of those {@linkplain #bits bits}.
     *
     * @param seed any number; it is the key of the generator
     * @param stream any number; it picks one of the seed's independent sequences, and has nothing to do with a device's streams
     * @param block the position in that sequence, counted in blocks of 128 bits
     */
    public static DoubleVec uniformDoubles(long seed, long stream, long block) {
        IntVec bits = bits(seed, stream, block);
        return DoubleVec.of(uniformDouble(bits, 0), uniformDouble(bits, 1));
    }

    /**
     * Two doubles of mean 0 and variance 1, by Box and Muller's transform of a {@linkplain #uniformDoubles uniform} pair.
     *
     * @param seed any number; it is the key of the generator
     * @param stream any number; it picks one of the seed's independent sequences, and has nothing to do with a device's streams
     * @param block the position in that sequence, counted in blocks of 128 bits
     */
    public static DoubleVec normalDoubles(long seed, long stream, long block) {
        DoubleVec uniform = uniformDoubles(seed, stream, block);
        double radius = StrictMath.sqrt(-2 * StrictMath.log(1 - uniform.get(0)));
        double angle = Math.TAU * uniform.get(1);
        return DoubleVec.of(radius * StrictMath.cos(angle), radius * StrictMath.sin(angle));
    }

    /**
     * Fills an array of bytes, shorts, ints or longs with numbers from all of their range.
     *
     * @param seed any number; it is the key of the generator
     * @param stream any number; it picks one of the seed's independent sequences, and has nothing to do with a device's streams
     */
    public static void fillBits(Launcher on, DeviceArray out, long seed, long stream) {
        if (ElementType.of(out) instanceof RealType) {
            throw new Arguments("Philox.fillBits").refusal("out is " + out, "pass integers, or call fillUniform");
        }
        fill(on, out, block -> {
            IntVec bits = bits(seed, stream, block);
            return out instanceof LongArray ? lane -> joined(bits, lane) : bits::get;
        });
    }

    /**
     * Fills an array of any floating-point type from 0 up to but not including 1. The numbers have as many
     * random bits as the type has precision.
     *
     * @param seed any number; it is the key of the generator
     * @param stream any number; it picks one of the seed's independent sequences, and has nothing to do with a device's streams
     */
    public static void fillUniform(Launcher on, DeviceArray out, long seed, long stream) {
        RealType<?> type = new Arguments("Philox.fillUniform").requireReal("out", out);
        fill(on, out, block -> {
            IntVec bits = bits(seed, stream, block);
            return out instanceof DoubleArray
                    ? lane -> uniformDouble(bits, lane)
                    : uniform(bits, type.precision())::get;
        });
    }

    /**
     * Fills an array of any floating-point type with numbers of mean 0 and variance 1.
     *
     * @param seed any number; it is the key of the generator
     * @param stream any number; it picks one of the seed's independent sequences, and has nothing to do with a device's streams
     */
    public static void fillNormal(Launcher on, DeviceArray out, long seed, long stream) {
        new Arguments("Philox.fillNormal").requireReal("out", out);
        fill(
                on,
                out,
                block -> out instanceof DoubleArray
                        ? normalDoubles(seed, stream, block)::get
                        : normal(seed, stream, block)::get);
    }

    private static FloatVec uniform(IntVec bits, int precision) {
        return FloatVec.generate(
                WORDS, lane -> (bits.get(lane) >>> (Integer.SIZE - precision)) * (1f / (1 << precision)));
    }

    private static double uniformDouble(IntVec bits, int lane) {
        return (joined(bits, lane) >>> (Long.SIZE - Double.PRECISION)) * 0x1p-53;
    }

    static long joined(IntVec bits, int lane) {
        return ElementType.longs().assemble(word -> bits.get(2 * lane + word));
    }

    private static int high(long value) {
        return (int) (value >>> Integer.SIZE);
    }

    private static void fill(Launcher on, DeviceArray out, Blocks blocks) {
        Striping striping =
                new Striping(1, 1, WORDS / ElementType.of(out).bitsType().words());
        Launcher writer = on.unchecked().overwriting(Arguments.line(out));
        int size = striping.tileLength();
        if (!on.device().info().runsInJvm()) {
            writer.forEach(Math.ceilDiv(out.length(), size), block -> fillBlock(out, striping, blocks, block));
            return;
        }
        // Stores that no test guards take a CPU's vector code a third less time.
        int whole = out.length() / size;
        writer.forEach(whole, block -> {
            IntFunction<Number> lanes = blocks.lanesOf(block);
            for (@Unroll int lane = 0; lane < striping.tileLength(); lane++) {
                ElementType.store(out, block * striping.tileLength() + lane, lanes.apply(lane));
            }
        });
        if (whole * size < out.length()) {
            writer.forEach(1, _ -> fillBlock(out, striping, blocks, whole));
        }
    }

    private static void fillBlock(DeviceArray out, Striping striping, Blocks blocks, int block) {
        striping.store(
                Line.of(out.length()),
                block * striping.tileLength(),
                0,
                Registers.generate(striping.perMember(), blocks.lanesOf(block)),
                (value, index) -> ElementType.store(out, index, value));
    }
}

package dev.sugarcube;

/** Something that not every device has. Using a missing feature is an error that names it. */
public enum DeviceFeature {
    /** {@code long} in kernels, which every device has. A GPU without 64-bit integers computes one as two ints. */
    LONG,
    /** {@code double} in kernels. */
    DOUBLE,
    /** Arrays of {@code byte} and {@code boolean} in kernels. */
    BYTE_ARRAYS,
    /** Arrays of {@code short} and {@code char} in kernels. */
    SHORT_ARRAYS,
    /** {@link Atomics} on longs and doubles. */
    LONG_ATOMICS,
    /** {@link Subgroup#barrier()}. */
    SUBGROUP_BARRIERS,
    /**
     * An instruction for {@link Atomics} to add floats in device arrays. Without it they use a compare-and-swap loop,
     * which is slow under contention.
     */
    NATIVE_FLOAT_ATOMICS,
    /** The same for doubles. */
    NATIVE_DOUBLE_ATOMICS,
    /** Instructions for the dot products of {@link ByteMath}. Without them each takes four multiplications. */
    NATIVE_BYTE_DOTS,
    /** {@link Device#pinnedMemory}. */
    PINNED_MEMORY,
    /**
     * Matrix units (tensor cores) for {@linkplain Tile tiles} of halves. Without them an {@link Accumulator} still
     * works, but slowly.
     */
    HALF_MATRIX_UNITS,
    /** Matrix units for tiles of bfloat16s. */
    BFLOAT16_MATRIX_UNITS,
    /** Matrix units for the tiles of {@link TiledMatrix#ofTf32}. */
    TF32_MATRIX_UNITS,
    /** Matrix units for tiles of fp8, in either format. */
    FLOAT8_MATRIX_UNITS,
    /** Matrix units for tiles of bytes, with an {@link AccumulatorOfInts}. */
    BYTE_MATRIX_UNITS,
    /** Matrix units for tiles of doubles, with an {@link AccumulatorOfDoubles}. */
    DOUBLE_MATRIX_UNITS,
    /**
     * Copies of aligned tiles that go straight to shared memory while the kernel runs on. Without them a {@link
     * TilePipeline} copies through registers, gains nothing from more than two stages, and pads each line by 16 bytes.
     */
    ASYNC_TILE_COPIES,
    /**
     * Matrix units that 128 items drive together, and that multiply while the kernel runs on, as Hopper's do. They favour
     * one large group on each multiprocessor, where other units favour several small ones.
     */
    ASYNC_MATRIX_UNITS,
    /**
     * A compiler that can be told to keep float operations in their order. Without it the results are Java's all the same, but
     * Sugarcube guards the operands, which takes more instructions and registers.
     */
    STRICT_FLOATS,
    /** {@link Math#fma} of floats is known to be one instruction. Elsewhere it may need a guard for subnormals, or a routine. */
    NATIVE_FLOAT_FMA
}

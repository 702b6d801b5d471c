package dev.sugarcube.compiler.emit;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Type;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The bytes that carry a launch's arguments: each buffer's address, then the scalars, widest first. On Vulkan they are the push
 * constants if they fit; else they lie in memory, and the push constants hold only their address.
 */
public final class ArgumentBlock {
    private final Buffer[] buffers;
    private final Scalar[] scalars;
    private final int bytes;
    private final boolean pushed;

    public ArgumentBlock(Signature signature, int pushConstantBytes) {
        this.buffers = signature.buffers().toArray(Buffer[]::new);
        this.scalars = signature.scalars().stream()
                .sorted(Comparator.comparingInt(scalar -> -scalar.type().bits()))
                .toArray(Scalar[]::new);
        this.bytes = types().stream().mapToInt(type -> type.bits() / 8).sum();
        this.pushed = bytes <= pushConstantBytes;
    }

    public int bytes() {
        return bytes;
    }

    public boolean isPushed() {
        return pushed;
    }

    /** The buffers and scalars, in the order of their bytes. */
    public List<Object> members() {
        return Stream.<Object>concat(Arrays.stream(buffers), Arrays.stream(scalars))
                .toList();
    }

    public List<Type> types() {
        return members().stream()
                .map(member -> member instanceof Scalar scalar ? scalar.type() : Type.I64)
                .toList();
    }

    /** Appends the block to a buffer of the native byte order. */
    public void write(ByteBuffer out, ToLongFunction<Buffer> addresses, long[] values) {
        for (Buffer buffer : buffers) {
            out.putLong(addresses.applyAsLong(buffer));
        }
        for (Scalar scalar : scalars) {
            if (scalar.type().bits() == 64) {
                out.putLong(values[scalar.index()]);
            } else {
                out.putInt((int) values[scalar.index()]);
            }
        }
    }
}

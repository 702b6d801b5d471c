package dev.sugarcube.compiler.emit.wgsl;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * The uniform block that carries a launch's arguments: the scalars, widest first, then the index at which each buffer
 * starts in its storage, then zeros that the driver's compiler cannot know to be zero.
 */
public final class ConstantsBlock {
    static final Scalar CONSTANT_ZERO = new Scalar(-1, Type.I32);
    static final Scalar OPERAND_ZERO = new Scalar(-2, Type.I32);
    static final Scalar OTHER_OPERAND_ZERO = new Scalar(-3, Type.I32);
    private static final List<Scalar> ZEROS = List.of(CONSTANT_ZERO, OPERAND_ZERO, OTHER_OPERAND_ZERO);

    private final Scalar[] scalars;
    private final Buffer[] buffers;
    private final int words;

    public ConstantsBlock(Signature signature) {
        this.scalars = signature.scalars().stream()
                .sorted(Comparator.comparingInt(scalar -> -scalar.type().bits()))
                .toArray(Scalar[]::new);
        this.buffers = signature.buffers().toArray(Buffer[]::new);
        this.words = members().values().stream()
                .mapToInt(type -> type.bits() / Integer.SIZE)
                .sum();
    }

    /** The size, in ints. */
    public int words() {
        return words;
    }

    /** Fills in the first {@link #words} ints, given the launch's scalars and each buffer's offset in bytes. */
    public void write(int[] out, long[] values, ToLongFunction<Buffer> offsets) {
        int next = 0;
        for (Scalar scalar : scalars) {
            out[next++] = (int) values[scalar.index()];
            if (scalar.type().bits() == Long.SIZE) {
                out[next++] = (int) (values[scalar.index()] >> Integer.SIZE);
            }
        }
        for (Buffer buffer : buffers) {
            out[next++] = (int) (offsets.applyAsLong(buffer)
                    >> Integer.numberOfTrailingZeros(buffer.element().bytes()));
        }
        Arrays.fill(out, next, words, 0);
    }

    /** The members' names and types, in the order of their bytes. */
    Map<String, Type> members() {
        Map<String, Type> members = new LinkedHashMap<>();
        Arrays.stream(scalars).forEach(scalar -> members.put(name(scalar), scalar.type()));
        Arrays.stream(buffers).forEach(buffer -> members.put(startOf(buffer), Type.I32));
        ZEROS.forEach(zero -> members.put(name(zero), zero.type()));
        return members;
    }

    /** The names of the members that a subroutine may read. */
    static Set<String> namesIn(Subroutine subroutine) {
        Set<String> names = new LinkedHashSet<>(List.of(name(CONSTANT_ZERO)));
        for (Object input : subroutine.inputs()) {
            if (input instanceof Scalar scalar) {
                names.add(name(scalar));
            } else if (input instanceof Start(var buffer)) {
                names.add(startOf(buffer));
            }
        }
        return names;
    }

    static String name(Scalar scalar) {
        return scalar.index() < 0 ? "zero" + ZEROS.indexOf(scalar) : "s" + scalar.index();
    }

    static String startOf(Buffer buffer) {
        return "start" + buffer.index();
    }
}

package dev.sugarcube.compiler.emit.spirv;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.emit.ArgumentBlock;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.lower.arithmetic.SplitLongs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** A launch's scalars and its buffers' addresses, loaded at the start of each function that uses them. */
final class SpirvArguments {
    private final SpirvModule module;
    private final SpirvAddresses addresses;
    private final ArgumentBlock block;

    /** The block's members, each in as many parts as the device needs. */
    private final List<Type> types = new ArrayList<>();

    private final int pushed;
    private final Map<Scalar, Integer> scalars = new HashMap<>();

    /** By index. Lowering may have made words of a buffer's elements. */
    private final Map<Integer, Integer> buffers = new HashMap<>();

    SpirvArguments(SpirvModule module, SpirvAddresses addresses, ArgumentBlock block) {
        this.module = module;
        this.addresses = addresses;
        this.block = block;
        block.types().forEach(type -> types.addAll(type == Type.I64 ? addresses.parts() : List.of(type)));
        this.pushed = types.isEmpty()
                ? 0
                : module.variable(
                        Spec.STORAGE_PUSH_CONSTANT, module.block(block.isPushed() ? types : addresses.parts()));
    }

    /** Appends the code that loads them all. */
    void loadAll() {
        load(block.members());
    }

    /** Appends the code that loads those among a subroutine's inputs. */
    void loadFor(Subroutine subroutine) {
        Set<Object> used = new HashSet<>();
        for (Object input : subroutine.inputs()) {
            Object key = input instanceof Start start ? start.buffer() : input;
            used.add(key instanceof Buffer buffer ? buffer.index() : key);
        }
        load(block.members().stream()
                .filter(member -> member instanceof Scalar scalar
                        ? partsOf(scalar).stream().anyMatch(used::contains)
                        : used.contains(((Buffer) member).index()))
                .toList());
    }

    private void load(List<Object> members) {
        Set<Object> wanted = new HashSet<>(members);
        int base = block.isPushed() || members.isEmpty()
                ? 0
                : addresses.join(IntStream.range(0, addresses.parts().size())
                        .map(part -> loadPushed(addresses.parts().get(part), part))
                        .toArray());
        Map<Object, int[]> loaded = new LinkedHashMap<>();
        int next = 0;
        long offset = 0;
        for (Object member : block.members()) {
            int[] parts = new int[(member instanceof Scalar scalar ? partsOf(scalar) : addresses.parts()).size()];
            for (int part = 0; part < parts.length; part++, next++) {
                Type type = types.get(next);
                if (wanted.contains(member)) {
                    parts[part] = block.isPushed() ? loadPushed(type, next) : loadFromMemory(type, base, offset);
                    loaded.put(member, parts);
                }
                offset += type.bits() / Byte.SIZE;
            }
        }
        loaded.forEach(this::define);
    }

    private void define(Object member, int[] parts) {
        if (member instanceof Scalar scalar) {
            for (int part = 0; part < parts.length; part++) {
                scalars.put(partsOf(scalar).get(part), parts[part]);
            }
        } else {
            buffers.put(((Buffer) member).index(), addresses.join(parts));
        }
    }

    private List<Scalar> partsOf(Scalar scalar) {
        return addresses.parts().size() == 1 ? List.of(scalar) : SplitLongs.partsOf(scalar);
    }

    int scalar(Scalar scalar) {
        return requireNonNull(scalars.get(scalar));
    }

    int address(Buffer buffer) {
        return requireNonNull(buffers.get(buffer.index()));
    }

    private int loadPushed(Type type, int index) {
        int pointer = module.pointer(Spec.STORAGE_PUSH_CONSTANT, module.type(type));
        int member = module.op(Op.ACCESS_CHAIN, pointer, pushed, module.constant(Constant.of(index)));
        return module.op(Op.LOAD, module.type(type), member);
    }

    private int loadFromMemory(Type type, int base, long offset) {
        int id = module.type(type);
        int pointer = addresses.toPointer(id, addresses.plus(base, offset));
        return module.snapshot(id, module.op(Op.LOAD, id, pointer, Spec.ACCESS_ALIGNED, type.bits() / Byte.SIZE));
    }
}

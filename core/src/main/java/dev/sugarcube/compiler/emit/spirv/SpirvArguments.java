package dev.sugarcube.compiler.emit.spirv;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.emit.ArgumentBlock;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.lower.arithmetic.SplitLongs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A launch's scalars and its buffers' addresses, loaded once at the start of the function. */
final class SpirvArguments {
    private final SpirvModule module;
    private final SpirvAddresses addresses;
    private final Map<Scalar, Integer> scalars = new HashMap<>();

    /** By index. Lowering may have made words of a buffer's elements. */
    private final Map<Integer, Integer> buffers = new HashMap<>();

    /** Appends the code that loads them. */
    SpirvArguments(SpirvModule module, SpirvAddresses addresses, ArgumentBlock block) {
        this.module = module;
        this.addresses = addresses;
        List<Type> types = new ArrayList<>();
        block.types().forEach(type -> types.addAll(type == Type.I64 ? addresses.parts() : List.of(type)));
        int[] loaded = types.isEmpty() ? new int[0] : block.isPushed() ? loadPushed(types) : loadFromMemory(types);
        int parts = addresses.parts().size();
        int next = 0;
        for (Object member : block.members()) {
            if (member instanceof Scalar scalar) {
                for (Scalar part : parts == 1 ? List.of(scalar) : SplitLongs.partsOf(scalar)) {
                    scalars.put(part, loaded[next++]);
                }
            } else {
                buffers.put(((Buffer) member).index(), addresses.join(Arrays.copyOfRange(loaded, next, next + parts)));
                next += parts;
            }
        }
    }

    int scalar(Scalar scalar) {
        return requireNonNull(scalars.get(scalar));
    }

    int address(Buffer buffer) {
        return requireNonNull(buffers.get(buffer.index()));
    }

    private int[] loadPushed(List<Type> types) {
        int block = module.variable(Spec.STORAGE_PUSH_CONSTANT, module.block(types));
        return IntStream.range(0, types.size())
                .map(index -> {
                    int type = module.type(types.get(index));
                    int pointer = module.pointer(Spec.STORAGE_PUSH_CONSTANT, type);
                    int member = module.op(Op.ACCESS_CHAIN, pointer, block, module.constant(Constant.of(index)));
                    return module.op(Op.LOAD, type, member);
                })
                .toArray();
    }

    private int[] loadFromMemory(List<Type> types) {
        int block = addresses.join(loadPushed(addresses.parts()));
        int[] loaded = new int[types.size()];
        long offset = 0;
        for (int i = 0; i < loaded.length; i++) {
            int type = module.type(types.get(i));
            int bytes = types.get(i).bits() / Byte.SIZE;
            int pointer = addresses.toPointer(type, addresses.plus(block, offset));
            loaded[i] = module.snapshot(type, module.op(Op.LOAD, type, pointer, Spec.ACCESS_ALIGNED, bytes));
            offset += bytes;
        }
        return loaded;
    }
}

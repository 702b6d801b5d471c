package dev.sugarcube.compiler.emit.spirv;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;

/** Arguments, built-ins, buffers and local arrays. Buffers are reached by 64-bit address, so they may pass 4 GiB. */
final class SpirvMemory {
    static final int CHUNK_WORDS = 4;

    private final SpirvModule module;
    private final Set<Memory> atomic;
    private final Set<LocalArray> common;
    private final Set<Buffer> ordered;
    private final ToIntFunction<Value> ids;
    private final SpirvAddresses addresses;
    private final SpirvArguments arguments;
    private final SpirvFragments fragments;
    private final Map<LocalArray, Integer> arrays = new HashMap<>();
    private final Map<Integer, Integer> builtIns = new HashMap<>();

    /** @param ordered the buffers whose plain accesses barriers must order */
    SpirvMemory(
            SpirvModule module,
            SpirvAddresses addresses,
            SpirvArguments arguments,
            SpirvFragments fragments,
            Kernel kernel,
            Set<Buffer> ordered,
            ToIntFunction<Value> ids) {
        this.module = module;
        this.atomic = kernel.atomicMemories();
        this.common = kernel.commonArrays();
        this.ordered = ordered;
        this.ids = ids;
        this.addresses = addresses;
        this.arguments = arguments;
        this.fragments = fragments;
    }

    int scalar(Scalar scalar) {
        return arguments.scalar(scalar);
    }

    /** The low bits of a buffer's address, counted in elements. */
    int start(Buffer buffer) {
        int shift = module.constant(
                Constant.of(Integer.numberOfTrailingZeros(buffer.element().bytes())));
        int low = addresses.lowWord(arguments.address(buffer));
        return module.op(Op.SHIFT_RIGHT_LOGICAL, module.type(Type.I32), low, shift);
    }

    int position(Coordinate coordinate) {
        return switch (coordinate) {
            case INDEX_IN_GROUP -> builtIn(Spec.BUILT_IN_LOCAL_INVOCATION_ID, 0);
            case GROUP_X -> builtIn(Spec.BUILT_IN_WORKGROUP_ID, 0);
            case GROUP_Y -> builtIn(Spec.BUILT_IN_WORKGROUP_ID, 1);
            case GROUP_COUNT_X -> builtIn(Spec.BUILT_IN_NUM_WORKGROUPS, 0);
            case GROUP_Z -> builtIn(Spec.BUILT_IN_WORKGROUP_ID, 2);
            case GROUP_COUNT_Y -> builtIn(Spec.BUILT_IN_NUM_WORKGROUPS, 1);
            case GROUP_COUNT_Z -> builtIn(Spec.BUILT_IN_NUM_WORKGROUPS, 2);
            case HARDWARE_LANE -> {
                module.require(Spec.CAPABILITY_SUBGROUPS);
                yield input(Spec.BUILT_IN_SUBGROUP_LOCAL_INVOCATION_ID, module.type(Type.I32));
            }
            case COLUMN, ROW, GROUP_INDEX, SUBGROUP_INDEX -> throw SpirvOperators.notLowered(coordinate);
        };
    }

    private int builtIn(int builtIn, int axis) {
        int component = module.type(Type.I32);
        return module.op(Op.COMPOSITE_EXTRACT, component, input(builtIn, module.vector(component, 3)), axis);
    }

    private int input(int builtIn, int type) {
        int variable = builtIns.computeIfAbsent(builtIn, _ -> {
            int id = module.variable(Spec.STORAGE_INPUT, type);
            module.decorate(id, Spec.DECORATION_BUILT_IN, builtIn);
            return id;
        });
        return module.op(Op.LOAD, type, variable);
    }

    /** Loads one element, or a vector of several. */
    int load(Memory memory, Value index, int lanes) {
        Element element = memory.element();
        int type = module.vector(module.type(element.type()), lanes);
        int value = switch (memory) {
            case LocalArray array ->
                recast(
                        module.op(Op.LOAD, module.type(declared(array)), withAccess(array, pointer(array, index))),
                        declared(array),
                        element.type());
            case Buffer buffer -> {
                int loaded = load(buffer, index, element, lanes);
                yield element.bytes() >= 4
                        ? loaded
                        : module.op(element.isSigned() ? Op.S_CONVERT : Op.U_CONVERT, type, loaded);
            }
        };
        return module.snapshot(type, value);
    }

    private int load(Buffer buffer, Value index, Element element, int lanes) {
        int type = module.vector(module.type(element), lanes);
        return module.op(Op.LOAD, type, pointer(buffer, index, type), access(buffer), element.bytes() * lanes);
    }

    void store(Memory memory, Value index, int value, int lanes) {
        Element element = memory.element();
        if (memory instanceof LocalArray array) {
            module.code.add(
                    Op.STORE, withAccess(array, pointer(array, index), recast(value, element.type(), declared(array))));
            return;
        }
        int stored = element.bytes() >= 4
                ? value
                : module.op(Op.U_CONVERT, module.vector(module.type(element), lanes), value);
        store((Buffer) memory, index, stored, element, lanes);
    }

    private void store(Buffer buffer, Value index, int value, Element element, int lanes) {
        int type = module.vector(module.type(element), lanes);
        module.code.add(Op.STORE, pointer(buffer, index, type), value, access(buffer), element.bytes() * lanes);
    }

    /** In Vulkan's memory model, barriers order only the accesses that say so. */
    private int access(Buffer buffer) {
        return Spec.ACCESS_ALIGNED | (module.hasVulkanModel && ordered.contains(buffer) ? Spec.ACCESS_NON_PRIVATE : 0);
    }

    /** The operands of an access to an array, followed by what it must say of itself. */
    int[] withAccess(LocalArray array, int... operands) {
        return module.hasVulkanModel && array.isShared() ? Section.concat(operands, Spec.ACCESS_NON_PRIVATE) : operands;
    }

    /** Loads a vector of words that starts at an element of any type. */
    int loadWords(Buffer buffer, Value index, int count) {
        return load(buffer, index, Element.INT, count);
    }

    void storeWords(Buffer buffer, Value index, int words, int count) {
        store(buffer, index, words, Element.INT, count);
    }

    /** A pointer into a shared tile, which is an array of chunks: to one of them, or with two indices to a word. */
    int chunkPointer(LocalArray tile, int... indices) {
        int word = module.type(Type.I32);
        int chunk = module.vector(word, CHUNK_WORDS);
        int variable = arrays.computeIfAbsent(
                tile, _ -> module.variable(Spec.STORAGE_WORKGROUP, module.array(chunk, tile.length() / CHUNK_WORDS)));
        int type = module.pointer(Spec.STORAGE_WORKGROUP, indices.length == 1 ? chunk : word);
        return module.op(Op.ACCESS_CHAIN, type, Section.concat(new int[] {variable}, indices));
    }

    /** The index of the chunk that holds a word. */
    int chunkOf(Value word) {
        int shift = module.constant(Constant.of(Integer.numberOfTrailingZeros(CHUNK_WORDS)));
        int type = module.type(Type.I32);
        // Chunks a constant apart then share an address.
        if (word.definition() instanceof Binary(var op, var base, Constant ahead)
                && op == BinaryOp.ADD
                && ahead.bits() % CHUNK_WORDS == 0) {
            int first = module.op(Op.SHIFT_RIGHT_ARITHMETIC, type, ids.applyAsInt(base), shift);
            return module.op(Op.I_ADD, type, first, module.constant(Constant.of((int) ahead.bits() / CHUNK_WORDS)));
        }
        return module.op(Op.SHIFT_RIGHT_LOGICAL, type, ids.applyAsInt(word), shift);
    }

    /** Of the atomics on floats, only the sum does not work on their bits. */
    int atomic(Atomic update) {
        Type type = update.op() == AtomicOp.ADD ? update.type() : update.type().asInteger();
        if (type == Type.I64) {
            module.require(Spec.CAPABILITY_INT64_ATOMICS);
        } else if (type.isFloat()) {
            module.require(type == Type.F32 ? Spec.CAPABILITY_ATOMIC_FLOAT32_ADD : Spec.CAPABILITY_ATOMIC_FLOAT64_ADD);
            module.require(Spec.EXTENSION_ATOMIC_FLOAT_ADD);
        }
        Op op = switch (update.op()) {
            case GET -> Op.ATOMIC_LOAD;
            case EXCHANGE -> Op.ATOMIC_EXCHANGE;
            case ADD -> type.isFloat() ? Op.ATOMIC_F_ADD_EXT : Op.ATOMIC_I_ADD;
            case MIN -> Op.ATOMIC_S_MIN;
            case MAX -> Op.ATOMIC_S_MAX;
            case AND -> Op.ATOMIC_AND;
            case OR -> Op.ATOMIC_OR;
            case XOR -> Op.ATOMIC_XOR;
            case COMPARE_AND_EXCHANGE -> Op.ATOMIC_COMPARE_EXCHANGE;
            case KEEP_LESS, KEEP_GREATER -> throw SpirvOperators.notLowered(update.op());
        };
        int relaxed = module.constant(Constant.of(Spec.SEMANTICS_RELAXED));
        int[] operands = switch (update.memory()) {
            case Buffer buffer ->
                new int[] {
                    addresses.toPointer(module.type(type), wordAddress(buffer, update.index())),
                    module.constant(Constant.of(Spec.SCOPE_DEVICE)),
                    relaxed
                };
            case LocalArray array ->
                new int[] {pointer(array, update.index()), module.constant(Constant.of(Spec.SCOPE_WORKGROUP)), relaxed};
        };
        if (op == Op.ATOMIC_COMPARE_EXCHANGE) {
            operands = Section.concat(operands, relaxed);
        }
        // The new value comes before the expected one.
        for (Value value : update.values().reversed()) {
            operands = Section.concat(operands, recast(ids.applyAsInt(value), value.type(), type));
        }
        return recast(module.op(op, module.type(type), operands), type, update.type());
    }

    /**
     * A pointer into an array has the array's type, so one that atomics touch holds integers. So does a table, since
     * SPIRV-Cross prints a NaN or an infinity as a cast, which a constant's initialiser cannot rely on.
     */
    private Type declared(LocalArray array) {
        Type type = array.element().type();
        return atomic.contains(array) || !array.table().isEmpty() ? type.asInteger() : type;
    }

    private int recast(int value, Type from, Type to) {
        return from == to ? value : module.op(Op.BITCAST, module.type(to), value);
    }

    /** For a plain access. In GLSL's memory model, barriers order only what is {@code Coherent}. */
    private int pointer(Buffer buffer, Value index, int pointee) {
        int address = address(buffer, index);
        if (module.hasVulkanModel || !ordered.contains(buffer)) {
            return addresses.toPointer(pointee, address);
        }
        return module.op(
                Op.ACCESS_CHAIN,
                module.pointer(Spec.STORAGE_PHYSICAL_BUFFER, pointee),
                addresses.toPointer(module.coherent(pointee), address),
                module.constant(Constant.of(0)));
    }

    /** That of the element, or of the word that holds a narrow one. */
    private int wordAddress(Buffer buffer, Value index) {
        int address = address(buffer, index);
        return buffer.element().bytes() < Integer.BYTES ? addresses.downToWord(address) : address;
    }

    private int address(Buffer buffer, Value index) {
        return addresses.ofElement(
                arguments.address(buffer), index, buffer.element().bytes());
    }

    private int pointer(LocalArray array, Value index) {
        if (fragments.hold(array)) {
            return fragments.component(array, (int) ((Constant) index).bits());
        }
        if (array.isShared() && array.isOfTile()) {
            int mask = module.constant(Constant.of(CHUNK_WORDS - 1));
            return chunkPointer(
                    array,
                    chunkOf(index),
                    module.op(Op.BITWISE_AND, module.type(Type.I32), ids.applyAsInt(index), mask));
        }
        boolean isTable = !array.table().isEmpty();
        int storage = isTable || common.contains(array)
                ? Spec.STORAGE_PRIVATE
                : array.isShared() ? Spec.STORAGE_WORKGROUP : Spec.STORAGE_FUNCTION;
        int element = module.type(declared(array));
        int variable = arrays.computeIfAbsent(array, _ -> {
            int type = module.array(element, Math.max(1, array.length()));
            List<Constant> table = array.table().stream()
                    .map(entry -> new Constant(declared(array), entry.bits()))
                    .toList();
            return isTable
                    ? module.variable(storage, type, module.composite(type, table))
                    : module.variable(storage, type);
        });
        return module.op(Op.ACCESS_CHAIN, module.pointer(storage, element), variable, ids.applyAsInt(index));
    }
}

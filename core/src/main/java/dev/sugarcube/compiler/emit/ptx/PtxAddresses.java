package dev.sugarcube.compiler.emit.ptx;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sugarcube.compiler.emit.ArgumentBlock;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Where arguments, buffers and local arrays lie. All shared arrays are parts of the launch's dynamic shared memory. */
final class PtxAddresses {
    private static final String SHARED = "shared_memory";
    private static final int SWIZZLE_BYTES = 1024;

    private final PtxModule module;
    private final Function<Value, String> names;

    /** The register that holds each scalar, and the address of each memory. */
    private final Map<Object, String> registers = new HashMap<>();

    private final Map<LocalArray, String> tables = new HashMap<>();
    private int sharedBytes;

    PtxAddresses(PtxModule module, Function<Value, String> names) {
        this.module = module;
        this.names = names;
    }

    /** Starts a function, which is given some registers. Appends the code that finds its other arrays. */
    void startFunction(Map<Object, String> given, Set<LocalArray> arrays) {
        registers.clear();
        registers.putAll(given);
        arrays.forEach(array -> registers.computeIfAbsent(array, _ -> declare(array)));
    }

    /** Appends the code that loads the arguments and finds the arrays. */
    void startEntry(ArgumentBlock block, List<LocalArray> arrays) {
        registers.clear();
        List<Object> members = block.members();
        List<Type> types = block.types();
        for (int i = 0, offset = 0; i < members.size(); offset += types.get(i++).bits() / Byte.SIZE) {
            registers.put(members.get(i), argument(types.get(i), offset));
        }
        if (arrays.stream().anyMatch(LocalArray::isShared)) {
            int alignment = arrays.stream().anyMatch(PtxAddresses::isSwizzled) ? SWIZZLE_BYTES : PtxMemory.WIDEST_BYTES;
            module.declareGlobal(".extern .shared .align " + alignment + " .b8 " + SHARED + "[]");
        }
        // Swizzled arrays come first, and so need no padding.
        arrays.stream()
                .sorted(Comparator.comparing(array -> !isSwizzled(array)))
                .forEach(array -> registers.put(array, declare(array)));
    }

    private static boolean isSwizzled(LocalArray array) {
        return array.isShared() && array.isOfTile() && array.length() * Integer.BYTES % SWIZZLE_BYTES == 0;
    }

    static boolean isInRegisters(Memory memory) {
        return memory instanceof LocalArray array && array.isPrivate() && array.isOfTile();
    }

    /** The register that is an element of an array {@linkplain #isInRegisters in registers}. */
    String register(Memory array, long index) {
        return base(array) + index;
    }

    String argument(Type type, int offset) {
        return module.op(type, "ld.param." + PtxModule.bits(type), "[" + PtxModule.ARGUMENTS + "+" + offset + "]");
    }

    private String declare(LocalArray array) {
        int bytes = Math.max(1, array.length()) * array.element().bytes();
        if (array.isShared()) {
            int offset = sharedBytes;
            sharedBytes += Math.ceilDiv(bytes, PtxMemory.WIDEST_BYTES) * PtxMemory.WIDEST_BYTES;
            return module.op(Type.I32, "add.u32", module.op(Type.I32, "mov.u32", SHARED), Integer.toString(offset));
        }
        if (isInRegisters(array)) {
            String stem = module.newName("%tile") + "_";
            module.declareLocal(
                    ".reg ." + PtxModule.bits(array.element().type()) + " " + stem + "<" + array.length() + ">");
            return stem;
        }
        if (!array.isPrivate()) {
            return module.op(Type.I64, "mov.u64", tables.computeIfAbsent(array, this::declareTable));
        }
        String name = module.newName("array");
        module.declareLocal(".local .align " + PtxMemory.WIDEST_BYTES + " .b8 " + name + "[" + bytes + "]");
        return module.op(Type.I64, "mov.u64", name);
    }

    /** Constant memory would serve a warp's different indices one after another. */
    private String declareTable(LocalArray array) {
        String name = module.newName("table");
        Type word = array.element().type().asInteger();
        module.declareGlobal(array.table().stream()
                .map(constant -> PtxModule.literal(new Constant(word, constant.bits())))
                .collect(joining(
                        ", ", ".global ." + PtxModule.bits(word) + " " + name + "[" + array.length() + "] = {", "}")));
        return name;
    }

    int sharedBytes() {
        return sharedBytes;
    }

    /** The register of a scalar, or that with a memory's address. */
    String input(Object input) {
        return requireNonNull(registers.get(input));
    }

    /** The register with the address of the first element, of 32 bits in shared memory and else of 64. */
    String base(Memory memory) {
        return requireNonNull(registers.get(memory));
    }

    /** The low bits of a buffer's address, counted in elements. */
    String start(Buffer buffer) {
        int shift = Integer.numberOfTrailingZeros(buffer.element().bytes());
        return module.op(
                Type.I32, "shr.u32", module.op(Type.I32, "cvt.u32.u64", base(buffer)), Integer.toString(shift));
    }

    /** The state space, as instructions name it. */
    static String space(Memory memory) {
        if (memory instanceof LocalArray array && array.table().isEmpty()) {
            return array.isShared() ? "shared" : "local";
        }
        return "global";
    }

    /** The operand for the element that lies some way past an index. Neighbours differ only in their constant. */
    String of(Memory memory, Value index, int ahead) {
        int size = memory.element().bytes();
        if (index instanceof Constant constant && isNear(constant)) {
            return "[" + base(memory) + "+" + (constant.bits() + ahead) * size + "]";
        }
        Value varying = index;
        long displacement = 0;
        if (index.definition() instanceof Binary(var op, var left, Constant right)
                && op == BinaryOp.ADD
                && isNear(right)) {
            varying = left;
            displacement = right.bits();
        }
        boolean isShared = memory instanceof LocalArray array && array.isShared();
        // An index is not negative. So what it exceeds is exact when signed, and what it falls short of when unsigned.
        String product = isShared || index.type() == Type.I64
                ? "mul.lo.s" + index.type().bits()
                : displacement > 0 ? "mul.wide.s32" : "mul.wide.u32";
        // Given these two as a mad.wide, the assembler makes four instructions of them, and not one.
        Type type = isShared ? Type.I32 : Type.I64;
        String offset = module.sharedOp(type, product, names.apply(varying), Integer.toString(size));
        String address = module.sharedOp(type, "add." + PtxModule.suffix(type), base(memory), offset);
        return "[" + address + "+" + (displacement + ahead) * size + "]";
    }

    /** The operand for the word that holds a narrow element of a buffer. */
    String wordOf(Memory buffer, Value index) {
        String product = index.type() == Type.I64 ? "mul.lo.s64" : "mul.wide.u32";
        String offset = module.op(
                Type.I64,
                product,
                names.apply(index),
                Integer.toString(buffer.element().bytes()));
        String address = module.op(Type.I64, "add.s64", base(buffer), offset);
        return "[" + module.op(Type.I64, "and.b64", address, Integer.toString(-Integer.BYTES)) + "]";
    }

    /** Whether so many elements are sure to fit an address's constant, which is an int. */
    private static boolean isNear(Constant elements) {
        return elements.bits() > -(1 << 27) && elements.bits() < 1 << 27;
    }
}

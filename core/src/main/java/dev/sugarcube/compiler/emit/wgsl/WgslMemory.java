package dev.sugarcube.compiler.emit.wgsl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Type;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Buffers and local arrays. WGSL gives each one type, so the way that some accesses go shapes all the others. */
final class WgslMemory {
    private final Set<Memory> atomic;

    /** By index. Lowering may have made words of an argument's elements. */
    private final Map<Integer, Buffer> accessed;

    private final Set<LocalArray> common;
    private final Set<Memory> exchanged = new LinkedHashSet<>();
    private final Set<String> vectors = new HashSet<>();
    private final Map<LocalArray, String> arrays = new LinkedHashMap<>();

    WgslMemory(Kernel kernel) {
        this.atomic = kernel.atomicMemories();
        this.accessed = kernel.buffers().stream().collect(toMap(Buffer::index, buffer -> buffer));
        this.common = kernel.commonArrays();
        kernel.localArrays().forEach(array -> arrays.put(array, "a" + arrays.size()));
        Regions.forEachThroughCalls(kernel.body(), stmt -> {
            if (stmt instanceof Let(var _, Atomic update, var _) && update.op() == AtomicOp.COMPARE_AND_EXCHANGE) {
                exchanged.add(update.memory());
            } else if (stmt instanceof LoadWide load) {
                vectors.add(name(load.memory()));
            } else if (stmt instanceof StoreWide store) {
                vectors.add(name(store.memory()));
            }
        });
    }

    /** Every buffer is writable, since one storage cannot be bound both ways and buffers share storages. */
    String declare(Buffer argument) {
        Buffer buffer = accessed.getOrDefault(argument.index(), argument);
        return "var<storage, read_write> " + name(buffer) + ": array<" + storedType(buffer) + ">;";
    }

    private String storedType(Memory memory) {
        return isVectors(memory) ? "vec4<" + elementType(memory) + ">" : elementType(memory);
    }

    /** Only integers can be atomic, so floats that are lie in memory as their bits. */
    private String elementType(Memory memory) {
        Type type = memory.element().type();
        return isAtomic(memory)
                ? "atomic<" + Syntax.type(type.asInteger()) + ">"
                : Syntax.type(isTable(memory) ? type.asInteger() : type);
    }

    /** The declarations of the arrays that several items or several functions share. */
    List<String> shared() {
        return arrays.keySet().stream()
                .filter(array -> array.isShared() || common.contains(array))
                .map(array -> (array.isShared() ? "var<workgroup> " : "var<private> ") + name(array) + ": "
                        + type(array) + ";")
                .toList();
    }

    /** WGSL's own compare-and-exchange may fail for no reason, so each memory gets a function that tries again then. */
    List<String> functions() {
        return exchanged.stream()
                .map(memory -> """
                        fn exchange_%1$s(index: i32, expected: %2$s, value: %2$s) -> %2$s {
                          var found: %2$s;
                          loop {
                            let outcome = atomicCompareExchangeWeak(&%1$s[index], expected, value);
                            found = outcome.old_value;
                            if outcome.exchanged || found != expected {
                              break;
                            }
                          }
                          return found;
                        }""".formatted(
                        name(memory), Syntax.type(memory.element().type().asInteger())))
                .toList();
    }

    /** The declarations of the constant tables, which hold the bits of floats. */
    List<String> tables() {
        return arrays.keySet().stream()
                .filter(WgslMemory::isTable)
                .map(array -> "var<private> " + name(array) + " = "
                        + type(array)
                        + array.table().stream().map(Syntax::bits).collect(joining(", ", "(", ");")))
                .toList();
    }

    /** The declarations of a function's own arrays. */
    List<String> locals(List<Stmt> body) {
        return Regions.localArrays(body).stream()
                .filter(array -> array.isPrivate() && !common.contains(array))
                .map(array -> "var " + name(array) + ": " + type(array) + ";")
                .toList();
    }

    String load(Memory memory, String index) {
        return fromStored(
                memory,
                isAtomic(memory) ? Syntax.call("atomicLoad", "&" + element(memory, index)) : element(memory, index));
    }

    String store(Memory memory, String index, String value) {
        return isAtomic(memory)
                ? Syntax.call("atomicStore", "&" + element(memory, index), toStored(memory, value))
                : element(memory, index) + " = " + value;
    }

    /** Takes the index, then the values. */
    String atomic(AtomicOp op, Memory memory, String... operands) {
        String function = switch (op) {
            case GET -> "atomicLoad";
            case EXCHANGE -> "atomicExchange";
            case ADD -> "atomicAdd";
            case MIN -> "atomicMin";
            case MAX -> "atomicMax";
            case AND -> "atomicAnd";
            case OR -> "atomicOr";
            case XOR -> "atomicXor";
            case COMPARE_AND_EXCHANGE -> "exchange_" + name(memory);
            case KEEP_LESS, KEEP_GREATER -> throw Syntax.notLowered(op.name());
        };
        String[] arguments = Arrays.stream(operands)
                .map(operand -> toStored(memory, operand))
                .toArray(String[]::new);
        arguments[0] = op == AtomicOp.COMPARE_AND_EXCHANGE ? operands[0] : "&" + element(memory, operands[0]);
        return fromStored(memory, Syntax.call(function, arguments));
    }

    private String toStored(Memory memory, String value) {
        return holdsBits(memory)
                ? Syntax.bitcast(Syntax.type(memory.element().type().asInteger()), value)
                : value;
    }

    private String fromStored(Memory memory, String stored) {
        return holdsBits(memory) ? Syntax.bitcast(Syntax.type(memory.element().type()), stored) : stored;
    }

    private boolean holdsBits(Memory memory) {
        return memory.element().type().isFloat() && (isTable(memory) || isAtomic(memory));
    }

    /** The vector that an element lies in. */
    String vector(Memory memory, String index) {
        return name(memory) + "[" + index + " >> 2u]";
    }

    private String element(Memory memory, String index) {
        return isVectors(memory) ? vector(memory, index) + "[" + index + " & 3i]" : name(memory) + "[" + index + "]";
    }

    private String name(Memory memory) {
        return memory instanceof Buffer buffer ? "b" + buffer.index() : requireNonNull(arrays.get(memory));
    }

    /** WGSL has no empty arrays. */
    private String type(LocalArray array) {
        int length = isVectors(array) ? Math.ceilDiv(array.length(), 4) : Math.max(1, array.length());
        return "array<" + storedType(array) + ", " + length + ">";
    }

    private boolean isAtomic(Memory memory) {
        return atomic.contains(memory);
    }

    private boolean isVectors(Memory memory) {
        return vectors.contains(name(memory));
    }

    private static boolean isTable(Memory memory) {
        return memory instanceof LocalArray array && !array.table().isEmpty();
    }
}

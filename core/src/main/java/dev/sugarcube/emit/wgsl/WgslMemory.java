package dev.sugarcube.emit.wgsl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sugarcube.ir.AtomicOp;
import dev.sugarcube.ir.Buffer;
import dev.sugarcube.ir.Expr.Atomic;
import dev.sugarcube.ir.Kernel;
import dev.sugarcube.ir.LocalArray;
import dev.sugarcube.ir.Memory;
import dev.sugarcube.ir.Regions;
import dev.sugarcube.ir.Stmt.Let;
import dev.sugarcube.ir.Stmt.LoadWide;
import dev.sugarcube.ir.Stmt.StoreWide;
import dev.sugarcube.ir.Type;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Buffers and local arrays. WGSL gives a buffer one type, so the way that some accesses go shapes all the others. */
final class WgslMemory {
    private final Set<Integer> atomic = new HashSet<>();
    private final Set<Integer> vectors = new HashSet<>();
    private final Map<LocalArray, String> arrays = new LinkedHashMap<>();

    WgslMemory(Kernel kernel) {
        Regions.forEach(kernel.body(), stmt -> {
            if (stmt instanceof Let(var _, Atomic update, var _)) {
                atomic.add(update.buffer().index());
            } else if (stmt instanceof LoadWide load) {
                vectors.add(load.buffer().index());
            } else if (stmt instanceof StoreWide store) {
                vectors.add(store.buffer().index());
            }
        });
        kernel.localArrays().forEach(array -> arrays.put(array, "a" + arrays.size()));
    }

    /** Every buffer is writable, since one storage cannot be bound both ways and buffers share storages. */
    String declare(Buffer buffer) {
        String type = Syntax.type(buffer.element().type());
        String element = isAtomic(buffer) ? "atomic<" + type + ">" : isVectors(buffer) ? "vec4<" + type + ">" : type;
        return "var<storage, read_write> " + name(buffer) + ": array<" + element + ">;";
    }

    /** The declarations of the constant tables, which hold the bits of floats. */
    List<String> tables() {
        return arrays.keySet().stream()
                .filter(WgslMemory::isTable)
                .map(array -> "var<private> " + name(array) + " = "
                        + type(array, array.element().type().asInteger())
                        + array.table().stream().map(Syntax::bits).collect(joining(", ", "(", ");")))
                .toList();
    }

    /** The declarations of the other local arrays. */
    List<String> locals() {
        return arrays.keySet().stream()
                .filter(array -> !isTable(array))
                .map(array -> "var " + name(array) + ": "
                        + type(array, array.element().type()) + ";")
                .toList();
    }

    String load(Memory memory, String index) {
        Type type = memory.element().type();
        if (isAtomic(memory)) {
            return Syntax.call("atomicLoad", "&" + element(memory, index));
        }
        return isTable(memory) && type.isFloat()
                ? Syntax.bitcast(Syntax.type(type), element(memory, index))
                : element(memory, index);
    }

    String store(Memory memory, String index, String value) {
        return isAtomic(memory)
                ? Syntax.call("atomicStore", "&" + element(memory, index), value)
                : element(memory, index) + " = " + value;
    }

    String atomic(AtomicOp op, Buffer buffer, String index, String operand) {
        String function = switch (op) {
            case AND -> "atomicAnd";
            case OR -> "atomicOr";
        };
        return Syntax.call(function, "&" + element(buffer, index), operand);
    }

    /** The vector that an element lies in. */
    String vector(Memory buffer, String index) {
        return name(buffer) + "[" + index + " >> 2u]";
    }

    private String element(Memory memory, String index) {
        return isVectors(memory) ? vector(memory, index) + "[" + index + " & 3i]" : name(memory) + "[" + index + "]";
    }

    private String name(Memory memory) {
        return memory instanceof Buffer buffer ? "b" + buffer.index() : requireNonNull(arrays.get(memory));
    }

    /** WGSL has no empty arrays. */
    private static String type(LocalArray array, Type element) {
        return "array<" + Syntax.type(element) + ", " + Math.max(1, array.length()) + ">";
    }

    private boolean isAtomic(Memory memory) {
        return memory instanceof Buffer buffer && atomic.contains(buffer.index());
    }

    private boolean isVectors(Memory memory) {
        return memory instanceof Buffer buffer && vectors.contains(buffer.index());
    }

    private static boolean isTable(Memory memory) {
        return memory instanceof LocalArray array && !array.table().isEmpty();
    }
}

package dev.sugarcube.compiler.emit.ptx;

import static dev.sugarcube.compiler.emit.ptx.PtxModule.vector;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Loads, stores and atomics. */
record PtxMemory(PtxModule module, PtxAddresses addresses, Predicate<Buffer> changes) {
    /** The most that one instruction moves. */
    static final int WIDEST_BYTES = 16;

    /** Loads one element, or several whose address is a multiple of their total size. */
    List<String> load(Memory memory, Value index, int lanes) {
        Element element = memory.element();
        if (PtxAddresses.isInRegisters(memory)) {
            return List.of(module.op(
                    element.type(),
                    "mov." + PtxModule.bits(element.type()),
                    addresses.register(memory, ((Constant) index).bits())));
        }
        // The assembler moves loads of what never changes past stores, and caches them nearer.
        boolean isConstant = switch (memory) {
            case Buffer buffer -> !changes.test(buffer);
            case LocalArray array -> !array.table().isEmpty();
        };
        String load = "ld." + PtxAddresses.space(memory) + (isConstant ? ".nc" : "");
        int atOnce = Math.min(lanes, WIDEST_BYTES / element.bytes());
        int packed = packed(element, atOnce);
        List<String> results = new ArrayList<>();
        for (int first = 0; first < lanes; first += atOnce) {
            List<String> parts = Stream.generate(() -> module.register(element.type()))
                    .limit(atOnce / packed)
                    .toList();
            module.add(load + shape(element, parts.size(), packed), operand(parts), addresses.of(memory, index, first));
            parts.forEach(part -> results.addAll(packed == 1 ? List.of(part) : unpack(part, element)));
        }
        return results;
    }

    /** The counterpart of {@link #load}. The values are registers. */
    void store(Memory memory, Value index, List<String> values) {
        if (PtxAddresses.isInRegisters(memory)) {
            module.add(
                    "mov." + PtxModule.bits(memory.element().type()),
                    addresses.register(memory, ((Constant) index).bits()),
                    values.getFirst());
            return;
        }
        Element element = memory.element();
        int atOnce = Math.min(values.size(), WIDEST_BYTES / element.bytes());
        int packed = packed(element, atOnce);
        for (int first = 0; first < values.size(); first += atOnce) {
            List<String> parts = new ArrayList<>();
            for (int lane = first; lane < first + atOnce; lane += packed) {
                parts.add(pack(values.subList(lane, lane + packed)));
            }
            module.add(
                    "st." + PtxAddresses.space(memory) + shape(element, parts.size(), packed),
                    addresses.of(memory, index, first),
                    operand(parts));
        }
    }

    /** How many elements travel in each register. A vector has at most four registers, so narrow ones share a word. */
    private static int packed(Element element, int lanes) {
        return element.bytes() < Integer.BYTES && element.bytes() * lanes >= Integer.BYTES
                ? Integer.BYTES / element.bytes()
                : 1;
    }

    private static String shape(Element element, int registers, int packed) {
        int bits = element.bytes() * packed * Byte.SIZE;
        String kind = bits >= Integer.SIZE ? ".b" : element.isSigned() ? ".s" : ".u";
        return (registers == 1 ? "" : ".v" + registers) + kind + bits;
    }

    private static String operand(List<String> parts) {
        return parts.size() == 1 ? parts.getFirst() : vector(parts);
    }

    private List<String> unpack(String word, Element element) {
        String sign = element.isSigned() ? "s" : "u";
        if (element.bytes() == 1) {
            return IntStream.range(0, Integer.BYTES)
                    .mapToObj(lane -> module.op(Type.I32, "bfe." + sign + "32", word, Integer.toString(8 * lane), "8"))
                    .toList();
        }
        // In this form the assembler converts halves straight from the word.
        List<String> halves = List.of(module.halfRegister(), module.halfRegister());
        module.add("mov.b32", vector(halves), word);
        return halves.stream().map(half -> module.widen(half, sign)).toList();
    }

    /** Joins the low bytes of four values, or the low halves of two. */
    private String pack(List<String> lanes) {
        if (lanes.size() == 1) {
            return lanes.getFirst();
        }
        List<String> pairs = lanes.size() == 2
                ? lanes
                : List.of(
                        module.op(Type.I32, "prmt.b32", lanes.get(0), lanes.get(1), "0x40"),
                        module.op(Type.I32, "prmt.b32", lanes.get(2), lanes.get(3), "0x40"));
        return module.op(
                Type.I32, "mov.b32", vector(pairs.stream().map(module::lowHalf).toList()));
    }

    /** Takes the registers of the atomic's values. */
    String atomic(Atomic update, List<String> values) {
        Type type = update.type();
        String space = PtxAddresses.space(update.memory());
        String where = ".relaxed." + (space.equals("shared") ? "cta." : "gpu.") + space + ".";
        String bits = PtxModule.bits(type);
        String instruction = switch (update.op()) {
            case GET -> "ld" + where + bits;
            case EXCHANGE -> "atom" + where + "exch." + bits;
            case ADD -> "atom" + where + (type.isFloat() ? "add.f" : "add.u") + type.bits();
            case MIN -> "atom" + where + "min.s" + type.bits();
            case MAX -> "atom" + where + "max.s" + type.bits();
            case AND -> "atom" + where + "and." + bits;
            case OR -> "atom" + where + "or." + bits;
            case XOR -> "atom" + where + "xor." + bits;
            case COMPARE_AND_EXCHANGE -> "atom" + where + "cas." + bits;
            case KEEP_LESS, KEEP_GREATER -> throw PtxOperators.notLowered(update.op());
        };
        String address = update.memory().element().bytes() < Integer.BYTES
                ? addresses.wordOf(update.memory(), update.index())
                : addresses.of(update.memory(), update.index(), 0);
        return module.op(
                type,
                instruction,
                Stream.concat(Stream.of(address), values.stream()).toArray(String[]::new));
    }
}

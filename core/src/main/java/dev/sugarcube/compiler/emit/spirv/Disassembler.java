package dev.sugarcube.compiler.emit.spirv;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Type;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** An emitted module as text that {@code spirv-as} reads. Scalar types and constants get names that show them. */
final class Disassembler {
    private static final Map<Integer, Op> OPS = Arrays.stream(Op.values()).collect(toMap(op -> op.code, op -> op));

    private final Map<Integer, String> names = new HashMap<>();
    private final Map<Integer, String> strings = new HashMap<>();

    private Disassembler() {}

    static String print(byte[] module) {
        Disassembler printer = new Disassembler();
        IntBuffer in = ByteBuffer.wrap(module).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
        StringBuilder text = new StringBuilder();
        for (in.position(SpirvModule.HEADER_WORDS); in.hasRemaining(); ) {
            int first = in.get();
            int[] words = new int[(first >>> 16) - 1];
            in.get(words);
            Op op = requireNonNull(OPS.get(first & 0xFFFF));
            printer.nameResult(op, words);
            text.append(printer.instruction(op, words)).append('\n');
        }
        return text.toString();
    }

    private void nameResult(Op op, int[] words) {
        switch (op) {
            case STRING -> strings.put(words[0], string(words, 1));
            case TYPE_BOOL -> names.put(words[0], "bool");
            case TYPE_INT -> names.put(words[0], "i" + words[1]);
            case TYPE_FLOAT -> names.put(words[0], "f" + words[1]);
            case TYPE_VECTOR -> names.put(words[0], names.get(words[1]) + "x" + words[2]);
            case CONSTANT ->
                names.put(
                        words[1],
                        names.get(words[0]) + "_"
                                + value(words).replace('-', 'n').replaceAll("\\W", "_"));
            default -> {}
        }
    }

    private String instruction(Op op, int[] words) {
        String kinds = Grammar.operands(op, words);
        StringBuilder line = new StringBuilder(Grammar.name(op));
        for (int at = 0, operand = 0; at < words.length; at++, operand++) {
            char kind = kinds.charAt(Math.min(operand, kinds.length() - 1));
            switch (kind) {
                case 'r' -> line.insert(0, id(words[at]) + " = ");
                case 't', 'i' -> line.append(' ').append(id(words[at]));
                case 'n' -> line.append(' ').append(words[at]);
                case 'v' -> {
                    line.append(' ').append(literal(words));
                    at = words.length;
                }
                case 's' -> {
                    String string = string(words, at);
                    line.append(" \"").append(string).append('"');
                    at += Section.string(string).length - 1;
                }
                default -> line.append(' ').append(Grammar.name(kind, words[at]));
            }
        }
        return op == Op.LINE ? line + " ; " + strings.get(words[0]) + ":" + words[1] : line.toString();
    }

    private String id(int id) {
        return "%" + names.getOrDefault(id, Integer.toString(id));
    }

    /** A constant's value as Java writes it; a NaN's tells its bits. */
    private String value(int[] words) {
        Constant constant = constant(words);
        boolean isNaN = constant.type().isFloat() && Double.isNaN(constant.asDouble());
        return isNaN ? constant.toString() : Element.of(constant.type()).format(constant.bits());
    }

    /** The assembler takes no negative number for an unsigned type, and no infinity or NaN but as raw words. */
    private String literal(int[] words) {
        Constant constant = constant(words);
        if (constant.type().isInteger()) {
            return words.length == 3 ? Integer.toUnsignedString(words[2]) : Long.toUnsignedString(constant.bits());
        }
        return Double.isFinite(constant.asDouble())
                ? value(words)
                : Arrays.stream(words, 2, words.length)
                        .mapToObj(word -> "!0x" + Integer.toHexString(word))
                        .collect(joining(" "));
    }

    private Constant constant(int[] words) {
        Type type = Type.valueOf(requireNonNull(names.get(words[0])).toUpperCase(Locale.ROOT));
        long high = words.length > 3 ? words[3] : 0;
        return new Constant(type, high << 32 | Integer.toUnsignedLong(words[2]));
    }

    private static String string(int[] words, int from) {
        ByteBuffer bytes = ByteBuffer.allocate(4 * (words.length - from)).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asIntBuffer().put(words, from, words.length - from);
        String padded = new String(bytes.array(), StandardCharsets.UTF_8);
        return padded.substring(0, padded.indexOf(0));
    }
}

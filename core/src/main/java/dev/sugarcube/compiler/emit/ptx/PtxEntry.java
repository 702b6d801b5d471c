package dev.sugarcube.compiler.emit.ptx;

import dev.sugarcube.compiler.emit.ArgumentBlock;
import dev.sugarcube.compiler.emit.Signature;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How to launch a module's one entry. The module's first line says so, which lets it come from a cache.
 *
 * @param sharedBytes of dynamic shared memory
 * @param producers how many threads a block has beyond its group's items
 */
public record PtxEntry(String name, int sharedBytes, int producers, Blocks blocks, ArgumentBlock arguments) {
    /** How blocks stand for groups. */
    public enum Blocks {
        DIRECT,
        /** The address of three counts of groups follows the arguments. A line of any number of blocks does those groups. */
        INDIRECT,
        /** The count of groups along x follows the arguments, as a long. That of blocks is rounded up to an even number. */
        PAIRED
    }

    /** After the arguments, each of the signature's tensor maps is a parameter of this size. */
    public static final int TENSOR_MAP_BYTES = 128;

    private static final int MAX_HEADER_BYTES = 256;
    private static final Pattern HEADER =
            Pattern.compile("// (\\w+): (\\d+) shared bytes, (?:(\\d+) producers, )?(\\w+)\n");

    public static PtxEntry of(byte[] code, Signature signature) {
        Matcher header =
                HEADER.matcher(new String(code, 0, Math.min(code.length, MAX_HEADER_BYTES), StandardCharsets.US_ASCII));
        if (!header.lookingAt()) {
            throw new IllegalArgumentException("The PTX does not begin with the line that describes its entry");
        }
        return new PtxEntry(
                header.group(1),
                Integer.parseInt(header.group(2)),
                header.group(3) == null ? 0 : Integer.parseInt(header.group(3)),
                Blocks.valueOf(header.group(4).toUpperCase(Locale.ROOT)),
                argumentsOf(signature));
    }

    static ArgumentBlock argumentsOf(Signature signature) {
        return new ArgumentBlock(signature, Integer.MAX_VALUE);
    }

    public int threads(Signature signature) {
        return signature.groupSize() + producers;
    }

    /** Where the long lies in the parameter that follows the arguments, unless the blocks are direct. */
    public int countsOffset() {
        return countsOffset(arguments);
    }

    static int countsOffset(ArgumentBlock arguments) {
        return Math.ceilDiv(arguments.bytes(), Long.BYTES) * Long.BYTES;
    }

    /** The size of the entry's first parameter. */
    int parameterBytes() {
        return blocks == Blocks.DIRECT ? arguments.bytes() : countsOffset() + Long.BYTES;
    }

    String header() {
        return "// " + name + ": " + sharedBytes + " shared bytes, "
                + (producers == 0 ? "" : producers + " producers, ")
                + blocks.name().toLowerCase(Locale.ROOT) + "\n";
    }
}

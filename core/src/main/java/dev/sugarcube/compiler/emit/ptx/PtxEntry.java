package dev.sugarcube.compiler.emit.ptx;

import dev.sugarcube.compiler.emit.ArgumentBlock;
import dev.sugarcube.compiler.emit.Signature;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How to launch a module's one entry. The module's first line says so, which lets it come from a cache.
 *
 * @param sharedBytes of dynamic shared memory
 * @param isIndirect whether the address of three counts of groups follows the arguments. The code then does those
 *     groups, on a line of any number of blocks.
 */
public record PtxEntry(String name, int sharedBytes, boolean isIndirect, ArgumentBlock arguments) {
    /** After the arguments, each of the signature's tensor maps is a parameter of this size. */
    public static final int TENSOR_MAP_BYTES = 128;

    private static final int MAX_HEADER_BYTES = 256;
    private static final Pattern HEADER = Pattern.compile("// (\\w+): (\\d+) shared bytes, (direct|indirect)\n");

    public static PtxEntry of(byte[] code, Signature signature) {
        Matcher header =
                HEADER.matcher(new String(code, 0, Math.min(code.length, MAX_HEADER_BYTES), StandardCharsets.US_ASCII));
        if (!header.lookingAt()) {
            throw new IllegalArgumentException("The PTX does not begin with the line that describes its entry");
        }
        return new PtxEntry(
                header.group(1),
                Integer.parseInt(header.group(2)),
                header.group(3).equals("indirect"),
                argumentsOf(signature));
    }

    static ArgumentBlock argumentsOf(Signature signature) {
        return new ArgumentBlock(signature, Integer.MAX_VALUE);
    }

    /** Where the address of an indirect launch's counts lies in the parameter. */
    public int countsOffset() {
        return countsOffset(arguments);
    }

    static int countsOffset(ArgumentBlock arguments) {
        return Math.ceilDiv(arguments.bytes(), Long.BYTES) * Long.BYTES;
    }

    /** The size of the entry's first parameter. */
    int parameterBytes() {
        return isIndirect ? countsOffset() + Long.BYTES : arguments.bytes();
    }

    String header() {
        return "// " + name + ": " + sharedBytes + " shared bytes, " + (isIndirect ? "indirect" : "direct") + "\n";
    }
}

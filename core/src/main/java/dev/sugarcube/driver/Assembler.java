package dev.sugarcube.driver;

import dev.sugarcube.compiler.emit.Signature;

/**
 * Loads code in two steps, so that the machine code between them can be cached. Its code has the Java lines, which it
 * keeps for profilers. Any thread may call it at any time.
 */
public interface Assembler {
    byte[] assemble(byte[] code, Signature signature);

    /** Like {@link Backend#load}, given what the code was assembled to on a device of the same identity. */
    Pipeline load(byte[] code, byte[] machineCode, Signature signature);
}

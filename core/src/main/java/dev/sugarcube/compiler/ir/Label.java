package dev.sugarcube.compiler.ir;

/** Names a block or a loop for the jumps to it. Compared by identity. */
public final class Label {}

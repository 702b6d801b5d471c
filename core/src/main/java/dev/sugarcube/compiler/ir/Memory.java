package dev.sugarcube.compiler.ir;

/** Something that loads and stores index. Neither checks its index: checks are statements of their own. */
public sealed interface Memory permits Buffer, LocalArray {
    Element element();
}

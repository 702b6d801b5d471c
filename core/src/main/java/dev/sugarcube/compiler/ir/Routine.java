package dev.sugarcube.compiler.ir;

import java.util.List;

/** A function of numbers that cannot fail, to be inlined where a target lacks the operation. */
public record Routine(List<Temp> parameters, List<Stmt> body, Value result) {}

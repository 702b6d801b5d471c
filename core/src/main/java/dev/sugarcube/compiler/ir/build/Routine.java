package dev.sugarcube.compiler.ir.build;

import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import java.util.List;

/** A function of numbers that cannot fail, to be inlined where a target lacks the operation. */
public record Routine(List<Temp> parameters, List<Stmt> body, Value result) {}

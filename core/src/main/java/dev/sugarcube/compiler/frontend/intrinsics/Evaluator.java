package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.build.Builder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an intrinsic may ask of the evaluation that calls it. A call returns the state with any result on its stack. */
public interface Evaluator {
    Heap heap();

    default Builder ir() {
        return heap().ir;
    }

    /** How the kernel's items are laid out. */
    Shape shape();

    /** Whether the kernel's floats may give up Java's bits for speed. */
    boolean allowsFastMath();

    ThrowPath throwPath();

    SpeculationLog speculations();

    /** Calls this very method, or its intrinsic. */
    @Nullable
    State call(State state, JavaMethod method, List<Operand> arguments);

    /** Calls what the first argument's class has for the method. */
    @Nullable
    State callVirtual(State state, JavaMethod resolved, List<Operand> arguments);

    /** Evaluates the method's own bytecode, even if it has an intrinsic. */
    @Nullable
    State inline(State state, JavaMethod method, List<Operand> arguments);
}

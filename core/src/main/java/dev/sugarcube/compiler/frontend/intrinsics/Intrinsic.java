package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.value.State;
import org.jspecify.annotations.Nullable;

/** What the front end does for a call in place of inlining the method's bytecode. */
@FunctionalInterface
public interface Intrinsic {
    /** Returns the state with any result on its stack, or null if the call never returns. */
    @Nullable
    State evaluate(Invocation call);
}

package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.classfile.BasicBlock;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import org.jspecify.annotations.Nullable;

/**
 * Tracks whether the code at hand can only end in a {@code throw}. Its strings are then taken for an exception's message, in
 * which what a kernel cannot show is a question mark and no reason to refuse.
 */
public final class ThrowPath {
    private final SpeculationLog speculations;
    private boolean isActive;

    /** While active, the outermost method that has no other way left. */
    private @Nullable JavaMethod thrower;

    public ThrowPath(SpeculationLog speculations) {
        this.speculations = speculations;
    }

    public boolean isActive() {
        return isActive;
    }

    public void setActive(boolean isActive) {
        this.isActive = isActive;
    }

    /** Moves on to a block of a method, whose caller may be on such a path already. */
    public void enter(JavaMethod method, BasicBlock block, boolean callerIsOnPath) {
        isActive = callerIsOnPath || (block.onlyThrows && !speculations.printingBeforeThrow.contains(method));
        thrower = callerIsOnPath ? thrower : method;
    }

    /** Starts the evaluation again if a string that is printed here may have been cut short. */
    void requireFullStrings() {
        if (isActive && thrower != null) {
            SpeculationLog.restartIfNew(speculations.printingBeforeThrow, thrower);
        }
    }
}

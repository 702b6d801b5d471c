package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the buffers that are stored to on every path through a kernel that does not fail. */
final class Coverage {
    private final Kernel kernel;
    private final Map<Label, BitSet> atBreaks = new HashMap<>();

    Coverage(Kernel kernel) {
        this.kernel = kernel;
    }

    /** The indices of those buffers. */
    BitSet alwaysWritten() {
        BitSet atEnd = after(kernel.body(), new BitSet());
        return atEnd == null ? new BitSet() : atEnd;
    }

    /** Null stands for a point that is never reached. */
    private @Nullable BitSet after(List<Stmt> region, BitSet before) {
        BitSet written = (BitSet) before.clone();
        for (Stmt stmt : region) {
            if (stmt instanceof Store(Buffer buffer, var _, var _, var _)) {
                written.set(buffer.index());
            } else if (stmt instanceof If branch) {
                written = both(after(branch.then(), written), after(branch.otherwise(), written));
            } else if (stmt instanceof Block block) {
                after(block.body(), written);
                written = atBreaks.get(block.label());
            } else if (stmt instanceof Loop loop) {
                after(loop.body(), written);
            } else if (stmt instanceof Break jump) {
                atBreaks.merge(jump.label(), written, Coverage::both);
            }
            if (written == null || !Regions.completes(stmt)) {
                return null;
            }
        }
        return written;
    }

    private static @Nullable BitSet both(@Nullable BitSet first, @Nullable BitSet second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        first.and(second);
        return first;
    }
}

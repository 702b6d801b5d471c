package dev.sugarcube.driver.cuda;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Command.Replay;
import dev.sugarcube.driver.Command.Resolve;
import dev.sugarcube.driver.Command.Stamp;
import dev.sugarcube.driver.Span;

/** Tells which device memory a command reads and writes. The runtime itself keeps commands apart in the host's. */
final class Accesses {
    interface Visitor {
        void visit(Span span, boolean writes);
    }

    private Accesses() {}

    static void forEach(Command command, Visitor visitor) {
        switch (command) {
            case Dispatch dispatch -> {
                for (Buffer buffer : ((CudaPipeline) dispatch.pipeline()).signature.buffers()) {
                    visitor.visit(dispatch.span(buffer), dispatch.mayWrite(buffer));
                }
                if (dispatch.groups() instanceof Groups.Indirect(Span counts)) {
                    visitor.visit(counts, false);
                }
            }
            case Copy(Span from, Span to) -> {
                if (!Memory.isOnHost(from)) {
                    visitor.visit(from, false);
                }
                if (!Memory.isOnHost(to)) {
                    visitor.visit(to, true);
                }
            }
            case Fill(Span span, var _) -> visitor.visit(span, true);
            case Replay(var recording) -> {
                ((CudaRecording) recording).reads().forEach(span -> visitor.visit(span, false));
                ((CudaRecording) recording).writes().forEach(span -> visitor.visit(span, true));
            }
            case Barrier _, Stamp _, Resolve _ -> {}
        }
    }
}

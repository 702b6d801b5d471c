package dev.sugarcube.runtime.graph;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskKind;
import dev.sugarcube.runtime.stream.Use;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts the value that a parameter has now on the device. A graph makes such a task anew for each replay. */
public final class SetParam extends Task {
    final ParamCell param;
    final Allocation cell;
    private final int bits;

    public SetParam(ParamCell param, Allocation cell) {
        super(TaskKind.CLEAR, Use.overwriting(cell, 0, cell.bytes()));
        this.param = param;
        this.cell = cell;
        this.bits = param.bits();
    }

    @Override
    public void encode(List<Command> out, @Nullable Span faultRecords) {
        out.add(new Fill(cell.span(), bits));
    }

    @Override
    protected void settled() {
        cell.setParamBits(bits);
    }

    @Override
    public long bytes() {
        return cell.bytes();
    }

    @Override
    public String toString() {
        return "set a parameter";
    }
}

package dev.sugarcube.compiler.frontend.calls;

import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The calls among some procedures. They may recur and fail, which the IR's calls may not, so until {@link #lower} a block
 * stands for each, which reads the arguments and defines the results.
 */
public final class Calls {
    record Call(Procedure callee, List<Value> arguments, List<Temp> results, Site site) {}

    private final Map<Label, Call> byLabel = new HashMap<>();

    public void append(Builder ir, Procedure callee, List<Value> arguments, List<Temp> results) {
        ir.add(statementFor(new Call(callee, arguments, results, ir.site())));
    }

    Stmt statementFor(Call call) {
        Label label = new Label();
        byLabel.put(label, call);
        return new Block(label, call.results(), List.of(new Break(label, call.arguments())));
    }

    /** Those that a region makes, in order. */
    List<Call> in(List<Stmt> region) {
        return Regions.all(region, Block.class).stream()
                .map(this::of)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Null for any other statement. */
    @Nullable
    Call of(Stmt stmt) {
        return stmt instanceof Block block ? byLabel.get(block.label()) : null;
    }

    boolean areIn(List<Stmt> region) {
        return Regions.any(region, stmt -> of(stmt) != null);
    }

    /**
     * Appends code without calls that runs a procedure of no parameters, and returns its results.
     *
     * @param stack an array of ints
     * @param overflow appends a failure with the given text
     */
    public List<? extends Value> lower(Builder ir, Procedure main, LocalArray stack, Consumer<String> overflow) {
        Site site = ir.site();
        List<Procedure> procedures = new Inliner(ir, this, main).run();
        List<? extends Value> results = main.results;
        if (procedures.size() == 1) {
            ir.addAll(main.body);
        } else {
            results = new Dispatcher(ir, new Segments(this, procedures), stack, overflow).append(main);
        }
        ir.at(site);
        return results;
    }
}

package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.compiler.frontend.classfile.BasicBlock;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.heap.LocalArrays;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which loops unroll without being asked to: short ones of constant length whose counters index local arrays or
 * tables. With constant indices those arrays stay in registers.
 */
final class Unrolling {
    static final int MAX_ASKED_PASSES = 4096;
    static final int MAX_PASSES = LocalArrays.MAX_UNROLLED;

    /** In statements, for a loop with all that is unrolled inside it. */
    static final int MAX_SIZE = 2000;

    /** A routine such as {@code exp} is inlined later, at about this size for floats and ten times it for doubles. */
    private static final int ROUTINE_SIZE = 40;

    private static final int MAX_INDEX_SIZE = 32;

    private final Map<Temp, Counter> counters = new HashMap<>();

    private final Map<Loop, Boolean> unrolls = new HashMap<>();

    /** A loop where it is inlined. */
    record Loop(BasicBlock header, @Nullable Site caller) {}

    private record Counter(Value initial, Loop loop) {}

    void addCounter(Temp parameter, Value initial, Loop loop) {
        counters.put(parameter, new Counter(initial, loop));
    }

    /** Notes that an index would be better as a constant. If it depends on counters alone, their loops are to unroll. */
    void wantConstant(Value index) {
        List<Loop> loops = new ArrayList<>();
        Deque<Value> unvisited = new ArrayDeque<>(List.of(index));
        for (int size = 0; !unvisited.isEmpty(); size++) {
            Value value = unvisited.pop();
            Expr definition = value.definition();
            Counter counter = counters.get(value);
            if (counter != null) {
                loops.add(counter.loop());
                unvisited.add(counter.initial());
            } else if (size < MAX_INDEX_SIZE
                    && definition != null
                    && definition.isPure()
                    && !definition.operands().isEmpty()) {
                unvisited.addAll(definition.operands());
            } else if (!(value instanceof Constant)) {
                return;
            }
        }
        loops.forEach(loop -> unrolls.putIfAbsent(loop, true));
    }

    boolean isWanted(Loop loop) {
        return unrolls.getOrDefault(loop, false);
    }

    /** A stream walks its stages in loops. Unrolled, they leave no trace. */
    boolean isWanted(Loop loop, JavaMethod method) {
        return unrolls.getOrDefault(loop, method.owner().getName().equals("java.util.stream.AbstractPipeline"));
    }

    /** Notes that a loop has proved too long, or of no constant length. */
    void giveUp(Loop loop) {
        unrolls.put(loop, false);
    }

    static int size(List<Stmt> code) {
        int size = Regions.size(code);
        for (Let let : Regions.all(code, Let.class)) {
            boolean isRoutine = let.expr() instanceof Call call
                    && call.function() != MathFunction.FMA
                    && !call.function().isByteDot();
            size += isRoutine ? ROUTINE_SIZE * (let.result().type() == Type.F64 ? 10 : 1) : 0;
        }
        return size;
    }
}

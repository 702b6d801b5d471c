package dev.sugarcube.compiler.lower.calls;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One function for copies of equal form.
 *
 * <p>Its parameters are the holes in which they differ, and then the variables that they share with their callers. Its results
 * are those variables, the temps that any caller needs, the number of the exit that was taken, and the values of each exit.
 */
final class MergedCopies {
    /** The JVM and WGSL allow 255, of which a long may take two. */
    private static final int MAX_CROSSING = 100;

    /** A hole that holds a parameter plus a constant. The failures of one copy are numbered in a row, and so share one. */
    private record Filling(int parameter, int offset) {}

    final List<Copy> copies;
    private final Copy first;

    /** For each parameter, the first hole that holds it. */
    private final List<Integer> sources = new ArrayList<>();

    /** By their holes. Any other holds the same constant or scalar in all copies. */
    private final Map<Integer, Filling> fillings = new HashMap<>();

    private final Set<Integer> results = new TreeSet<>();
    private @Nullable Subroutine function;

    MergedCopies(List<Copy> copies) {
        this.copies = copies;
        this.first = copies.getFirst();
        copies.forEach(copy -> results.addAll(copy.results));
        Map<List<Value>, Integer> parameters = new HashMap<>();
        for (int hole = 0; hole < first.holes.size(); hole++) {
            fill(hole, parameters);
        }
    }

    private void fill(int hole, Map<List<Value>, Integer> parameters) {
        List<Value> column = copies.stream().map(copy -> copy.holes.get(hole)).toList();
        if (!(column.getFirst() instanceof Temp) && column.stream().allMatch(column.getFirst()::equals)) {
            return;
        }
        boolean isOfInts = column.stream().allMatch(value -> value instanceof Constant && value.type() == Type.I32);
        int parameter = parameters.computeIfAbsent(
                isOfInts
                        ? column.stream()
                                .<Value>map(value -> Constant.of(difference(value, column.getFirst())))
                                .toList()
                        : column,
                _ -> {
                    sources.add(hole);
                    return sources.size() - 1;
                });
        int offset = isOfInts ? difference(column.getFirst(), first.holes.get(sources.get(parameter))) : 0;
        fillings.put(hole, new Filling(parameter, offset));
    }

    private static int difference(Value left, Value right) {
        return (int) (((Constant) left).bits() - ((Constant) right).bits());
    }

    /** Whether a call is much shorter than a copy. That also brings the rounds of merging to an end. */
    boolean isWorthwhile() {
        int crossing = sources.size() + 2 * first.variables.size() + results.size();
        for (Stmt exit : first.exits) {
            crossing += 1 + exit.operands().size();
        }
        return crossing <= MAX_CROSSING && crossing + first.spills <= first.run.size() / 4;
    }

    /**
     * Appends a call in place of a copy, and returns the replacements of the temps that are used after it.
     *
     * @param values replaces a value of the input
     * @param callees likewise
     * @param jump appends a jump to where one of the input goes, with the given values
     */
    Map<Temp, Value> call(
            Builder ir,
            Copy copy,
            UnaryOperator<Value> values,
            UnaryOperator<Subroutine> callees,
            BiConsumer<Stmt, List<Value>> jump) {
        if (function == null) {
            function = new Definition(callees).build();
        }
        ir.at(copy.run.call());
        List<Value> arguments = new ArrayList<>();
        sources.forEach(hole -> arguments.add(pack(ir, values.apply(copy.holes.get(hole)))));
        copy.variables.forEach(variable -> arguments.add(pack(ir, ir.get(variable))));
        Iterator<Temp> returned = ir.call(function, arguments).iterator();

        copy.variables.forEach(variable -> ir.assign(variable, unpack(ir, returned.next(), variable.type())));
        Map<Temp, Value> replacements = new HashMap<>();
        for (int result : results) {
            Temp temp = copy.defined.get(result);
            replacements.put(temp, unpack(ir, returned.next(), temp.type()));
        }
        Value taken = copy.exits.isEmpty() ? Constant.of(0) : returned.next();
        for (int i = 0; i < copy.exits.size(); i++) {
            Stmt exit = copy.exits.get(i);
            List<Value> carried = new ArrayList<>();
            exit.operands().forEach(operand -> carried.add(unpack(ir, returned.next(), operand.type())));
            ir.when(ir.compare(Relation.EQUAL, taken, Constant.of(i + 1)), () -> jump.accept(exit, carried));
        }
        return replacements;
    }

    private static Value pack(Builder ir, Value value) {
        return value.type() == Type.BOOL ? ir.select(value, Constant.of(1), Constant.of(0)) : value;
    }

    private static Value unpack(Builder ir, Value packed, Type type) {
        return type == Type.BOOL ? ir.compare(Relation.NOT_EQUAL, packed, Constant.of(0)) : packed;
    }

    private static Temp packedTemp(Type type) {
        return new Temp(type == Type.BOOL ? Type.I32 : type);
    }

    /** Makes the function of the first copy. */
    private final class Definition extends Rewriter {
        private final UnaryOperator<Subroutine> callees;
        private final List<Temp> parameters = new ArrayList<>();
        private final Map<Variable, Variable> variables = new LinkedHashMap<>();

        /** The temps that stand for the fillings until they are computed, where they are used. */
        private final Map<Value, Filling> placeholders = new HashMap<>();

        private final Label done = new Label();
        private int nextHole;

        Definition(UnaryOperator<Subroutine> callees) {
            this.callees = callees;
        }

        Subroutine build() {
            sources.forEach(
                    hole -> parameters.add(packedTemp(first.holes.get(hole).type())));
            List<Value> returned = new ArrayList<>();
            List<Stmt> body = ir.region(() -> {
                for (Variable variable : first.variables) {
                    Variable own = new Variable(variable.type());
                    variables.put(variable, own);
                    parameters.add(packedTemp(own.type()));
                    ir.assign(own, unpack(ir, parameters.getLast(), own.type()));
                }
                List<Temp> outcome = outcome(-1, List.of()).stream()
                        .map(zero -> packedTemp(zero.type()))
                        .toList();
                List<? extends Value> reached = ir.block(done, outcome, ir.region(() -> {
                    append(withPlaceholders(first.run.stmts()));
                    if (ir.isReachable()) {
                        leave(0, values(results.stream().map(first.defined::get).toList()));
                    }
                }));
                variables.values().forEach(variable -> returned.add(pack(ir, ir.get(variable))));
                returned.addAll(reached);
            });
            return new Subroutine(first.run.inside().frame().getMethodName(), parameters, body, returned);
        }

        private void leave(int exit, List<Value> values) {
            ir.add(new Break(
                    done,
                    outcome(exit, values).stream().map(value -> pack(ir, value)).toList()));
        }

        /** The results for a way out, of which the end is number zero. Those of the other ways are zeros. */
        private List<Value> outcome(int exit, List<Value> values) {
            List<Value> outcome = new ArrayList<>(
                    exit == 0
                            ? values
                            : zeros(results.stream().map(first.defined::get).toList()));
            if (!first.exits.isEmpty()) {
                outcome.add(Constant.of(exit));
            }
            for (int i = 0; i < first.exits.size(); i++) {
                outcome.addAll(exit == i + 1 ? values : zeros(first.exits.get(i).operands()));
            }
            return outcome;
        }

        private static List<Value> zeros(List<? extends Value> like) {
            return like.stream()
                    .<Value>map(value -> Constant.zero(value.type()))
                    .toList();
        }

        private List<Stmt> withPlaceholders(List<Stmt> region) {
            List<Stmt> result = new ArrayList<>();
            for (Stmt stmt : region) {
                result.add(Regions.map(Regions.mapOperands(stmt, this::placeholder), this::withPlaceholders));
            }
            return result;
        }

        private Value placeholder(Value operand) {
            Filling filling = first.defines(operand) ? null : fillings.get(nextHole++);
            if (filling == null) {
                return operand;
            }
            Temp placeholder = new Temp(operand.type());
            placeholders.put(placeholder, filling);
            return placeholder;
        }

        @Override
        protected void stmt(Stmt stmt) {
            for (Value operand : stmt.operands()) {
                if (placeholders.get(operand) instanceof Filling(var index, var offset)) {
                    Value parameter = unpack(ir, parameters.get(index), operand.type());
                    bind(List.of((Temp) operand), List.of(offset == 0 ? parameter : ir.plus(parameter, offset)));
                }
            }
            if (first.exitOf(stmt) >= 0) {
                leave(first.exitOf(stmt) + 1, values(stmt.operands()));
            } else if (stmt instanceof Assign(var variable, var value)) {
                ir.assign(variables.getOrDefault(variable, variable), value(value));
            } else {
                super.stmt(stmt);
            }
        }

        @Override
        protected Value expr(Expr expr) {
            return expr instanceof Get(var variable)
                    ? ir.get(variables.getOrDefault(variable, variable))
                    : ir.emit(expr);
        }

        @Override
        protected Subroutine callee(Subroutine input) {
            return callees.apply(input);
        }
    }
}

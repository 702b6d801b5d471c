package dev.sugarcube.compiler.lower.arithmetic;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.TempMap;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * For devices without 64-bit integers: turns each long into two ints, the low one first, in values, arguments and
 * memory. Such a device gets no doubles, no atomics on longs, and no array that an int cannot index.
 */
public final class SplitLongs extends Rewriter {
    /** Above the index of any scalar that a launch has. */
    private static final int HIGH_SCALARS = 1 << 24;

    private static final int MAX_LANES = 4;

    private final TempMap<LongPair> pairs = new TempMap<>();
    private final Map<LocalArray, LocalArray> arrays = new HashMap<>();
    private final Map<Variable, List<Variable>> variables = new HashMap<>();

    private SplitLongs() {}

    /** Takes a kernel that has been through {@link JavaSemantics}. */
    public static Kernel apply(Kernel kernel) {
        return DeadCode.remove(new SplitLongs().rewrite(InlineLongRoutines.apply(kernel)));
    }

    /** What the result reads in place of a scalar. */
    public static List<Scalar> partsOf(Scalar scalar) {
        return scalar.type() == Type.I64
                ? List.of(new Scalar(scalar.index(), Type.I32), new Scalar(HIGH_SCALARS + scalar.index(), Type.I32))
                : List.of(scalar);
    }

    /** What the result accesses in place of a buffer. */
    public static Buffer wordsOf(Buffer buffer) {
        return isLong(buffer) ? buffer.asWords() : buffer;
    }

    @Override
    protected Subroutine subroutine(Subroutine input) {
        List<Temp> parameters = freshParts(input.parameters());
        List<Stmt> body = region(input.body());
        return new Subroutine(input.name(), parameters, body, parts(resultsOf(input, body)));
    }

    @Override
    protected void stmt(Stmt stmt) {
        switch (stmt) {
            case Let(var result, var expr, var site) -> {
                ir.at(site);
                if (result.type() == Type.I64) {
                    pairs.put(result, compute(expr));
                } else if (expr instanceof Compare(var relation, var left, var right) && left.type() == Type.I64) {
                    bind(List.of(result), List.of(pair(left).compare(ir, relation, pair(right))));
                } else {
                    // What is left takes a long only to narrow it, or as an index.
                    bind(List.of(result), List.of(ir.emit(expr.map(this::low))));
                }
            }
            case Store(var memory, var index, var value, var site) -> {
                List<Value> parts = parts(List.of(value));
                for (int i = 0; i < parts.size(); i++) {
                    ir.add(new Store(words(memory), ir.plus(first(memory, index), i), parts.get(i), site));
                }
            }
            case Assign(var variable, var value)
            when value.type() == Type.I64 -> {
                ir.assign(halves(variable).getFirst(), pair(value).low());
                ir.assign(halves(variable).getLast(), pair(value).high());
            }
            case LoadWide(var results, Buffer buffer, var index) ->
                inVectors(freshParts(results), buffer, index, (at, words) -> new LoadWide(words, wordsOf(buffer), at));
            case StoreWide(Buffer buffer, var index, var stored) ->
                inVectors(parts(stored), buffer, index, (at, words) -> new StoreWide(wordsOf(buffer), at, words));
            case Invoke(var results, var callee, var arguments, var site) -> {
                ir.at(site);
                bindParts(results, ir.call(callee(callee), parts(arguments)));
            }
            case Block(var label, var results, var body) ->
                bindParts(results, ir.block(fresh(label), freshParts(results), region(body)));
            case Loop(var label, var parameters, var initial, var body) ->
                ir.add(new Loop(fresh(label), freshParts(parameters), parts(initial), region(body)));
            case Break(var label, var results) -> ir.add(new Break(label(label), parts(results)));
            case Continue(var label, var next) -> ir.add(new Continue(label(label), parts(next)));
            default -> super.stmt(stmt);
        }
    }

    /** Four longs are two vectors of ints. */
    private <T> void inVectors(List<T> words, Buffer buffer, Value index, BiFunction<Value, List<T>, Stmt> access) {
        Value first = first(buffer, index);
        int lanes = isLong(buffer) ? Math.min(words.size(), MAX_LANES) : words.size();
        for (int from = 0; from < words.size(); from += lanes) {
            ir.add(access.apply(ir.plus(first, from), words.subList(from, from + lanes)));
        }
    }

    private LongPair compute(Expr expr) {
        return switch (expr) {
            case Unary negation -> LongPair.of(0).binary(ir, BinaryOp.SUBTRACT, pair(negation.operand()));
            case Binary(var op, var left, var right) -> pair(left).binary(ir, op, pair(right));
            case Select(var test, var ifTrue, var ifFalse) ->
                LongPair.select(ir, value(test), pair(ifTrue), pair(ifFalse));
            case Convert(var _, var operand) when operand.type() == Type.I32 -> pair(operand);
            case Load(var memory, var index) -> {
                Value first = first(memory, index);
                yield new LongPair(ir.load(words(memory), first), ir.load(words(memory), ir.plus(first, 1)));
            }
            case Get(var variable) ->
                new LongPair(
                        ir.get(halves(variable).getFirst()),
                        ir.get(halves(variable).getLast()));
            default -> throw new IllegalStateException("Two ints cannot stand for the long of " + expr);
        };
    }

    /** The replacement of an input long, or of an input int once it is widened. */
    private LongPair pair(Value integer) {
        if (integer.type() == Type.I32) {
            return LongPair.widen(ir, value(integer));
        }
        return switch (integer) {
            case Constant constant -> LongPair.of(constant.bits());
            case Scalar scalar ->
                new LongPair(partsOf(scalar).getFirst(), partsOf(scalar).getLast());
            case Temp temp -> requireNonNull(pairs.get(temp));
        };
    }

    private Value low(Value input) {
        return input.type() == Type.I64 ? pair(input).low() : value(input);
    }

    private List<Value> parts(List<? extends Value> inputs) {
        List<Value> parts = new ArrayList<>();
        for (Value input : inputs) {
            parts.add(low(input));
            if (input.type() == Type.I64) {
                parts.add(pair(input).high());
            }
        }
        return parts;
    }

    private List<Temp> freshParts(List<Temp> inputs) {
        List<Temp> parts = new ArrayList<>();
        for (Temp input : inputs) {
            parts.addAll(
                    input.type() == Type.I64
                            ? List.of(new Temp(Type.I32), new Temp(Type.I32))
                            : List.of(new Temp(input.type())));
        }
        bindParts(inputs, parts);
        return parts;
    }

    private void bindParts(List<Temp> inputs, List<? extends Value> parts) {
        Iterator<? extends Value> next = parts.iterator();
        for (Temp input : inputs) {
            if (input.type() == Type.I64) {
                pairs.put(input, new LongPair(next.next(), next.next()));
            } else {
                bind(List.of(input), List.of(next.next()));
            }
        }
    }

    /** Where an element starts in {@link #words}. */
    private Value first(Memory memory, Value index) {
        return isLong(memory) ? ir.binary(BinaryOp.SHIFT_LEFT, low(index), 1) : low(index);
    }

    private Memory words(Memory memory) {
        return switch (memory) {
            case Buffer buffer -> wordsOf(buffer);
            case LocalArray array -> isLong(array) ? arrays.computeIfAbsent(array, this::split) : array;
        };
    }

    private LocalArray split(LocalArray array) {
        if (array.isShared()) {
            return LocalArray.shared(Type.I32, 2 * array.length());
        }
        return array.isPrivate()
                ? new LocalArray(Type.I32, 2 * array.length())
                : new LocalArray(
                        Type.I32,
                        parts(array.table()).stream().map(Constant.class::cast).toList());
    }

    private List<Variable> halves(Variable variable) {
        return variables.computeIfAbsent(variable, _ -> List.of(new Variable(Type.I32), new Variable(Type.I32)));
    }

    private static boolean isLong(Memory memory) {
        return memory.element() == Element.LONG;
    }
}

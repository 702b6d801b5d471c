package dev.sugarcube.compiler.ir.build;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Bitcast;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.headroom.Headroom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/**
 * Appends statements to the region under construction. Expressions are simplified as they come, and one that is already
 * in scope is reused. Whatever is appended after a jump is dropped.
 */
public final class Builder {
    /** Routines for math can make a kernel a thousand times larger, and a driver would take hours over it. */
    private static final int MAX_COMPUTED = 250_000;

    private final AvailableExpressions available = new AvailableExpressions();
    private List<Stmt> region = new ArrayList<>();
    private boolean reachable = true;
    private int computed;
    private Site site = Site.GENERATED;

    /** Sets the site of the statements that follow. */
    public void at(Site newSite) {
        site = newSite;
    }

    public Site site() {
        return site;
    }

    /** Whether control can reach the next statement. */
    public boolean isReachable() {
        return reachable;
    }

    /** Builds a region, nested in the current one, and returns it without appending it. */
    public List<Stmt> region(Runnable body) {
        // A kernel that nests too deeply overflows here, and not in the initialiser of a class that is first used
        // there.
        Headroom.requireStack();
        List<Stmt> outer = region;
        boolean outerReachable = reachable;
        int scope = available.size();
        region = new ArrayList<>();
        reachable = true;
        try {
            body.run();
            return region;
        } finally {
            available.truncate(scope);
            region = outer;
            reachable = outerReachable;
        }
    }

    /** The statements of the current region so far. */
    public List<Stmt> statements() {
        return Collections.unmodifiableList(region);
    }

    public void add(Stmt stmt) {
        if (reachable) {
            region.add(stmt);
            reachable = stmt instanceof Let || Regions.completes(stmt);
        }
    }

    public void addAll(List<Stmt> stmts) {
        stmts.forEach(this::add);
    }

    public Value emit(Expr expr) {
        Value simpler = Simplifier.simplify(expr, this);
        if (simpler != null) {
            return simpler;
        }
        int known = available.size();
        Temp result = expr.isPure()
                ? available.tempFor(
                        expr,
                        Underflow.mayFlush(expr, site),
                        site.isExact() && expr.type().isFloat())
                : new Temp(expr);
        if (!expr.isPure() || available.size() > known) {
            add(new Let(result, expr, site));
            requireRoom();
        }
        return result;
    }

    private void requireRoom() {
        if (++computed > MAX_COMPUTED) {
            throw new Diagnostic(
                            "The kernel has over " + MAX_COMPUTED
                                    + " operations once its calls and its math are inlined",
                            site,
                            "replace repeated calls by loops, remove an @Unroll, or split the work into several launches.")
                    .toRefusal();
        }
    }

    public void when(Value test, Runnable then) {
        branch(test, then, () -> {});
    }

    public void branch(Value test, Runnable then, Runnable otherwise) {
        if (test instanceof Constant known) {
            (known.bits() != 0 ? then : otherwise).run();
            return;
        }
        If branch = new If(test, region(then), region(otherwise));
        if (!branch.then().isEmpty() || !branch.otherwise().isEmpty()) {
            add(branch);
        }
    }

    /** Appends a block with no results, which the body may leave early by breaking to the label that it is given. */
    public void block(Consumer<Label> body) {
        Label label = new Label();
        block(label, List.of(), region(() -> {
            body.accept(label);
            leave(label);
        }));
    }

    /** Appends a block and returns its results. One that is left only at its end, or never, dissolves. */
    public List<? extends Value> block(Label label, List<Temp> results, List<Stmt> body) {
        List<Stmt> allButLast = body.subList(0, body.size() - 1);
        if (body.getLast() instanceof Break last && last.label() == label && !Regions.breaksTo(allButLast, label)) {
            addAll(allButLast);
            return last.values();
        }
        if (Regions.breaksTo(body, label)) {
            add(new Block(label, results, body));
        } else {
            addAll(body);
        }
        return results;
    }

    /** Appends a loop over the ints from {@code first} up to, and without, {@code end}. */
    public void count(Value first, Value end, Consumer<Value> body) {
        block(done -> {
            Label again = new Label();
            Temp counter = new Temp(Type.I32);
            add(new Loop(again, List.of(counter), List.of(first), region(() -> {
                when(compare(Relation.GREATER_OR_EQUAL, counter, end), () -> leave(done));
                body.accept(counter);
                add(new Continue(again, List.of(plus(counter, 1))));
            })));
        });
    }

    public void leave(Label label) {
        add(new Break(label, List.of()));
    }

    public void store(Memory memory, Value index, Value value) {
        add(new Store(memory, index, value, site));
    }

    /** Appends a call and returns its results. */
    public List<Temp> call(Subroutine callee, List<Value> arguments) {
        List<Temp> results =
                callee.results().stream().map(result -> new Temp(result.type())).toList();
        add(new Invoke(results, callee, arguments, site));
        return results;
    }

    public Value load(Memory memory, Value index) {
        return emit(new Load(memory, index));
    }

    /** Does what the atomic does by a plain load and store, where no other item can come between them. */
    public Value updateAlone(Atomic update) {
        Value earlier = load(update.memory(), update.index());
        if (update.op() != AtomicOp.GET) {
            store(update.memory(), update.index(), updated(update, earlier));
        }
        return earlier;
    }

    /** The value that an atomic operation leaves in an element which held {@code old}. */
    public Value updated(Atomic update, Value old) {
        List<Value> values = update.values();
        return switch (update.op()) {
            case GET -> old;
            case EXCHANGE -> values.getFirst();
            case ADD, MIN, MAX, KEEP_LESS, KEEP_GREATER, AND, OR, XOR -> {
                Value exact = combine(update.op(), convert(values.getFirst().type(), old), values.getFirst());
                yield narrow(update.memory().element(), convert(old.type(), exact));
            }
            case COMPARE_AND_EXCHANGE -> select(sameBits(old, values.getFirst()), values.getLast(), old);
        };
    }

    /** Applies an operation that {@linkplain AtomicOp#combines combines}. */
    public Value combine(AtomicOp op, Value earlier, Value later) {
        return op.isComparison()
                ? select(
                        compare(op == AtomicOp.KEEP_LESS ? Relation.LESS : Relation.GREATER, later, earlier),
                        later,
                        earlier)
                : binary(BinaryOp.valueOf(op.name()), earlier, later);
    }

    public Value position(Coordinate coordinate) {
        return emit(new Position(coordinate));
    }

    public Value unary(UnaryOp op, Value operand) {
        return emit(new Unary(op, operand));
    }

    public Value not(Value test) {
        return unary(UnaryOp.NOT, test);
    }

    public Value binary(BinaryOp op, Value left, Value right) {
        return emit(new Binary(op, left, right));
    }

    /** Applies the operation to an integer and a constant. */
    public Value binary(BinaryOp op, Value left, long right) {
        return binary(op, left, new Constant(op.isShift() ? Type.I32 : left.type(), right));
    }

    public Value plus(Value integer, long addend) {
        return binary(BinaryOp.ADD, integer, addend);
    }

    /** The same integer, passed through {@link Scalar#ZERO} so that a driver's compiler knows nothing of it. */
    public Value hide(Value integer) {
        return binary(BinaryOp.XOR, integer, convert(integer.type(), Scalar.ZERO));
    }

    public Value compare(Relation relation, Value left, Value right) {
        return emit(new Compare(relation, left, right));
    }

    public Value select(Value test, Value ifTrue, Value ifFalse) {
        return emit(new Select(test, ifTrue, ifFalse));
    }

    public Value convert(Type type, Value operand) {
        return emit(new Convert(type, operand));
    }

    public Value bitcast(Type type, Value operand) {
        return emit(new Bitcast(type, operand));
    }

    /** The bits of a number, as an integer of its width. */
    public Value bitsOf(Value number) {
        return bitcast(number.type().asInteger(), number);
    }

    /** The bits of a number as ints, the low ones first. */
    public List<Value> wordsOf(Value number) {
        Value bits = bitsOf(number);
        return bits.type() == Type.I32
                ? List.of(bits)
                : List.of(
                        convert(Type.I32, bits),
                        convert(Type.I32, binary(BinaryOp.SHIFT_RIGHT, bits, Constant.of(Integer.SIZE))));
    }

    /** The number whose {@link #wordsOf} are the first of these. */
    public Value fromWords(Type type, List<Value> words) {
        Value bits = words.getFirst();
        if (type.bits() == Long.SIZE) {
            Value low = binary(BinaryOp.AND, convert(Type.I64, bits), 0xffff_ffffL);
            Value high = binary(BinaryOp.SHIFT_LEFT, convert(Type.I64, words.get(1)), Constant.of(Integer.SIZE));
            bits = binary(BinaryOp.OR, low, high);
        }
        return type.isFloat() ? bitcast(type, bits) : bits;
    }

    public Value sameBits(Value left, Value right) {
        return compare(Relation.EQUAL, bitsOf(left), bitsOf(right));
    }

    public Value get(Variable variable) {
        return emit(new Get(variable));
    }

    public void assign(Variable variable, Value value) {
        add(new Assign(variable, value));
    }

    /** What is left of a value once it has been stored as the element and loaded again. */
    public Value narrow(Element element, Value value) {
        int unused = 32 - 8 * element.bytes();
        return switch (element) {
            case BOOLEAN -> binary(BinaryOp.AND, value, 1);
            case CHAR -> binary(BinaryOp.AND, value, 0xFFFF);
            case BYTE, SHORT -> binary(BinaryOp.SHIFT_RIGHT, binary(BinaryOp.SHIFT_LEFT, value, unused), unused);
            case INT, LONG, FLOAT, DOUBLE -> value;
        };
    }
}

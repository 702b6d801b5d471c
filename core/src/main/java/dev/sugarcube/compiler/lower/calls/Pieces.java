package dev.sugarcube.compiler.lower.calls;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Code that has left SSA, cut into pieces that are entered only at the top, and the loop that runs one in each iteration. Nothing
 * recurs, so a callee's parameters, results and return address are variables.
 */
final class Pieces {
    /** Stands for the end of a piece. By then {@link #next} says which follows. */
    private final Label onward = new Label();

    private final Label done = new Label();
    private final Variable next = new Variable(Type.I32);

    private record Frame(int entry, Variable returnAddress) {}

    private final Predicate<Stmt> isCut;
    private final List<Stmt> original;
    private final List<List<Stmt>> pieces = new ArrayList<>();
    private final Deque<Runnable> uncut = new ArrayDeque<>();
    private final Map<Subroutine, Frame> frames = new HashMap<>();

    /** For the jumps to blocks and loops that are cut, the pieces that they go to. */
    private final Map<Stmt, Integer> targets = new HashMap<>();

    /** For the temps that outlive a piece. */
    private final Map<Value, Variable> homes = new HashMap<>();

    private final Map<Subroutine, List<Variable>> results = new HashMap<>();

    Pieces(List<Stmt> stmts, Predicate<Stmt> isCut) {
        this.isCut = isCut;
        this.original = stmts;
        add(List.of(), stmts, List.of(new Break(done, List.of())));
        while (!uncut.isEmpty()) {
            uncut.pop().run();
        }
    }

    /** Returns the number of a new piece, which goes on with the ending if the code completes. */
    private int add(List<Stmt> opening, List<Stmt> code, List<Stmt> ending) {
        List<Stmt> piece = new ArrayList<>(opening);
        pieces.add(piece);
        uncut.add(() -> piece.addAll(cut(code, ending)));
        return pieces.size() - 1;
    }

    private List<Stmt> goTo(int piece) {
        return List.of(new Assign(next, Constant.of(piece)), new Break(onward, List.of()));
    }

    private List<Stmt> cut(List<Stmt> region, List<Stmt> ending) {
        List<Stmt> code = new ArrayList<>();
        for (int i = 0; i < region.size(); i++) {
            Stmt stmt = region.get(i);
            if (!Regions.any(List.of(stmt), isCut)) {
                code.add(stmt);
                continue;
            }
            List<Stmt> rest = region.subList(i + 1, region.size());
            switch (stmt) {
                case Invoke call -> code.addAll(enter(call, rest, ending));
                case Stmt last
                when last.regions().stream().noneMatch(inner -> Regions.any(inner, isCut)) -> {
                    code.add(last);
                    code.addAll(goTo(add(List.of(), rest, ending)));
                }
                case Block(var label, var _, var body) -> {
                    targets.put(new Break(label, List.of()), add(List.of(), rest, ending));
                    code.addAll(cut(body, List.of()));
                }
                case Loop(var label, var _, var _, var body) -> {
                    int top = add(List.of(), body, goTo(pieces.size()));
                    targets.put(new Continue(label, List.of()), top);
                    if (Regions.completes(stmt)) {
                        targets.put(new Break(label, List.of()), add(List.of(), rest, ending));
                    }
                    code.addAll(goTo(top));
                }
                default -> {
                    List<Stmt> after = Regions.completes(stmt) ? goTo(add(List.of(), rest, ending)) : List.of();
                    code.add(Regions.map(stmt, arm -> cut(arm, after)));
                }
            }
            return code;
        }
        code.addAll(Regions.completes(code) ? ending : List.of());
        return code;
    }

    private List<Stmt> enter(Invoke call, List<Stmt> rest, List<Stmt> ending) {
        Subroutine callee = call.callee();
        Frame frame = frames.computeIfAbsent(callee, this::define);
        List<Stmt> received = new ArrayList<>();
        for (int i = 0; i < call.results().size(); i++) {
            received.add(new Let(
                    call.results().get(i),
                    new Get(requireNonNull(results.get(callee)).get(i)),
                    call.site()));
        }
        List<Stmt> code = new ArrayList<>();
        for (int i = 0; i < call.arguments().size(); i++) {
            code.add(new Assign(
                    homeOf(callee.parameters().get(i)), call.arguments().get(i)));
        }
        code.add(new Assign(frame.returnAddress(), Constant.of(add(received, rest, ending))));
        code.addAll(goTo(frame.entry()));
        return code;
    }

    private Frame define(Subroutine callee) {
        Variable returnAddress = new Variable(Type.I32);
        List<Stmt> ending = new ArrayList<>();
        List<Variable> returned = new ArrayList<>();
        for (Value result : callee.results()) {
            returned.add(new Variable(result.type()));
            ending.add(new Assign(returned.getLast(), result));
        }
        results.put(callee, returned);
        Let address = new Let(new Temp(Type.I32), new Get(returnAddress), Site.GENERATED);
        ending.addAll(List.of(address, new Assign(next, address.result()), new Break(onward, List.of())));
        callee.parameters().forEach(this::homeOf);
        return new Frame(add(List.of(), callee.body(), ending), returnAddress);
    }

    private Variable homeOf(Value temp) {
        return homes.computeIfAbsent(temp, _ -> new Variable(temp.type()));
    }

    /**
     * Appends the loop, and returns the replacements of the temps that the statements leave in scope.
     *
     * @param values replaces a temp from before the statements
     * @param labels likewise
     * @param callees likewise
     */
    Map<Temp, Value> append(
            Builder ir, UnaryOperator<Value> values, UnaryOperator<Label> labels, UnaryOperator<Subroutine> callees) {
        Map<Temp, Integer> owners = new HashMap<>();
        for (int i = 0; i < pieces.size(); i++) {
            int piece = i;
            Regions.forEach(pieces.get(i), stmt -> stmt.defined().forEach(temp -> owners.put(temp, piece)));
        }
        for (int i = 0; i < pieces.size(); i++) {
            int piece = i;
            Regions.forEach(
                    pieces.get(i),
                    stmt -> stmt.operands().stream()
                            .filter(operand -> owners.getOrDefault(operand, piece) != piece)
                            .forEach(this::homeOf));
        }
        List<Temp> inScope =
                original.stream().flatMap(stmt -> stmt.defined().stream()).toList();
        inScope.forEach(this::homeOf);

        ir.assign(next, Constant.of(0));
        ir.block(end -> {
            Label again = new Label();
            ir.add(new Loop(again, List.of(), List.of(), ir.region(() -> {
                search(
                        ir,
                        ir.get(next),
                        0,
                        pieces.size(),
                        piece -> ir.block(pieceEnd -> {
                            Map<Label, Label> own = Map.of(onward, pieceEnd, done, end);
                            new Piece(
                                            ir,
                                            pieceEnd,
                                            values,
                                            label -> own.containsKey(label) ? own.get(label) : labels.apply(label),
                                            callees)
                                    .append(pieces.get(piece));
                        }));
                ir.add(new Continue(again, List.of()));
            })));
        });
        Map<Temp, Value> replacements = new LinkedHashMap<>();
        inScope.forEach(temp -> replacements.put(temp, ir.get(homeOf(temp))));
        return replacements;
    }

    private static void search(Builder ir, Value number, int from, int to, IntConsumer found) {
        int middle = (from + to) / 2;
        if (middle == from) {
            found.accept(from);
        } else {
            ir.branch(
                    ir.compare(Relation.LESS, number, Constant.of(middle)),
                    () -> search(ir, number, from, middle, found),
                    () -> search(ir, number, middle, to, found));
        }
    }

    /** Copies one piece. */
    private final class Piece extends Rewriter {
        private final Label end;
        private final UnaryOperator<Value> outerValues;
        private final UnaryOperator<Label> outerLabels;
        private final UnaryOperator<Subroutine> callees;
        private final Set<Object> own = new HashSet<>();

        Piece(
                Builder ir,
                Label end,
                UnaryOperator<Value> outerValues,
                UnaryOperator<Label> outerLabels,
                UnaryOperator<Subroutine> callees) {
            super(ir);
            this.end = end;
            this.outerValues = outerValues;
            this.outerLabels = outerLabels;
            this.callees = callees;
        }

        @Override
        protected Subroutine callee(Subroutine input) {
            return callees.apply(input);
        }

        @Override
        protected void stmt(Stmt stmt) {
            for (Value operand : stmt.operands()) {
                if (operand instanceof Temp temp && !own.contains(temp)) {
                    bind(
                            List.of(temp),
                            List.of(homes.containsKey(temp) ? ir.get(homeOf(temp)) : outerValues.apply(temp)));
                }
            }
            Label target = Regions.target(stmt);
            if (target != null && targets.containsKey(stmt)) {
                ir.assign(next, Constant.of(targets.get(stmt)));
                ir.leave(end);
            } else if (target != null && !own.contains(target)) {
                Label outer = outerLabels.apply(target);
                ir.add(stmt instanceof Break ? new Break(outer, List.of()) : new Continue(outer, List.of()));
            } else {
                if (stmt instanceof Block block) {
                    own.add(block.label());
                } else if (stmt instanceof Loop loop) {
                    own.add(loop.label());
                }
                own.addAll(stmt.defined());
                super.stmt(stmt);
                stmt.defined().stream()
                        .filter(homes::containsKey)
                        .forEach(temp -> ir.assign(homeOf(temp), value(temp)));
            }
        }
    }
}

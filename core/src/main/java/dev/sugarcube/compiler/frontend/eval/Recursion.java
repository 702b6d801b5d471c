package dev.sugarcube.compiler.frontend.eval;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.analysis.Collective;
import dev.sugarcube.compiler.frontend.calls.CallPaths;
import dev.sugarcube.compiler.frontend.calls.Calls;
import dev.sugarcube.compiler.frontend.calls.Procedure;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.heap.Boundary;
import dev.sugarcube.compiler.frontend.heap.Checks;
import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.heap.Loans;
import dev.sugarcube.compiler.frontend.heap.Transfer;
import dev.sugarcube.compiler.frontend.heap.Transfer.Received;
import dev.sugarcube.compiler.frontend.heap.Transfer.Sent;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Choice;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a call of a recursive method, or of one that is too large to inline, with all such calls that it leads to, as {@link Procedure}s. A method has one for
 * each combination of the objects that it is given, so references stay known at compile time. What crosses each call is
 * guessed, and all is evaluated again until the guesses hold.
 */
final class Recursion {
    private static final int MAX_ATTEMPTS = 256;

    /** @param arguments for each its type if it is a number, the object if that is fixed, and else the object's form */
    private record Signature(JavaMethod method, List<Object> arguments) {}

    private final Evaluation evaluation;
    private final Heap heap;
    private final Builder ir;
    private final Boundary boundary;
    private final Site site;

    /** Whether the outermost call is that of the kernel itself, which has no site in the user's code. */
    private final boolean isKernel;

    private final Escapes escapes;
    private final Calls calls = new Calls();
    private final Map<Signature, List<Transfer>> parameters = new HashMap<>();

    /** All procedures of a method share one guess, so that it need not travel up a deep tree node by node. */
    private final Map<JavaMethod, Transfer> results = new HashMap<>();

    /** The fields of fixed objects that some call assigns. They go into and out of every call. */
    private final Map<State.Place, Transfer> assigned = new LinkedHashMap<>();

    private final Map<Signature, Procedure> procedures = new HashMap<>();
    private final Deque<Signature> undefined = new ArrayDeque<>();

    Recursion(Evaluation evaluation, State caller, List<Operand> arguments) {
        this.evaluation = evaluation;
        this.heap = evaluation.heap();
        this.ir = heap.ir;
        this.boundary = new Boundary(heap, caller, arguments);
        this.site = ir.site();
        this.isKernel = heap.budget.firstSite() == null;
        this.escapes = new Escapes(evaluation, boundary);
    }

    /** Evaluates the outermost call. */
    @Nullable
    State run(State caller, JavaMethod method, List<Operand> arguments) {
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            boundary.startAttempt();
            procedures.clear();
            Procedure main = new Procedure(method.toString());
            escapes.noteCall(caller);
            heap.repeatedly(() -> {
                define(main, method, new Received(), start -> call(start, method, arguments));
                while (!undefined.isEmpty()) {
                    define(undefined.pop());
                }
            });
            ir.at(site);
            escapes.endAttempt();
            if (!boundary.isWidened()) {
                return finish(caller, method, main);
            }
        }
        throw Boundary.growing();
    }

    private @Nullable State finish(State caller, JavaMethod method, Procedure main) {
        if (evaluation.hasLargeMethods()) {
            CallPaths.number(calls, main, site, isKernel ? null : site);
        }
        int start = ir.statements().size();
        List<? extends Value> values = calls.lower(ir, main, evaluation.stack(), this::overflow);
        if (evaluation.hasLargeMethods()
                && Collective.isIn(
                        ir.statements().subList(start, ir.statements().size()))) {
            throw Refusal.tooLarge("Items meet in a method that is too large to inline", "call it from fewer places.");
        }
        return ir.isReachable() ? receiveResults(caller, method, new Received(values)) : null;
    }

    private void overflow(String problem) {
        Checks.fail(
                ir,
                State.empty(),
                Checks.Thrown.of(StackOverflowError.class),
                FormatString.of(problem),
                List.of(),
                "make sure that the recursion ends. If it does, rewrite it as a loop, or keep fewer values across the"
                        + " call.");
    }

    /** Evaluates a call from one of the procedures. */
    @Nullable
    State call(State state, JavaMethod method, List<Operand> given) {
        List<Operand> arguments = new ArrayList<>(given);
        List<Object> forms = new ArrayList<>();
        for (int i = 0; i < given.size(); i++) {
            int position = i;
            Operand argument = state.narrowed(given.get(i));
            if (argument instanceof Choice) {
                return heap.forEachOption(state, argument, (path, option) -> {
                    List<Operand> chosen = new ArrayList<>(given);
                    chosen.set(position, option);
                    return call(path, method, chosen);
                });
            }
            argument = argument instanceof Captured captured ? heap.captures.canonical(captured) : argument;
            arguments.set(i, argument);
            forms.add(
                    argument instanceof Ref ref
                            ? boundary.isFixed(ref) ? ref : boundary.formOf(ref)
                            : argument.value().type());
        }
        return call(state, new Signature(method, forms), arguments);
    }

    private @Nullable State call(State state, Signature signature, List<Operand> arguments) {
        JavaMethod method = signature.method();
        List<Transfer> transfers = parameters.computeIfAbsent(
                signature,
                _ -> arguments.stream().map(_ -> new Transfer(boundary)).toList());
        Procedure callee = procedures.computeIfAbsent(signature, _ -> {
            undefined.add(signature);
            return new Procedure(method.toString());
        });
        escapes.noteCall(state);
        Sent sent = new Sent();
        for (int i = 0; i < arguments.size(); i++) {
            transfers.get(i).send(state, arguments.get(i), sent);
        }
        sendAssigned(state, sent);
        Loans loans = new Loans(boundary, state, sent.loans);

        // The results are known only once the code that takes them has been built.
        Received received = new Received();
        AtomicReference<@Nullable State> after = new AtomicReference<>();
        List<Stmt> rest = ir.region(() -> {
            loans.settle(state, received);
            after.set(receiveResults(state, method, received));
        });
        calls.append(ir, callee, sent.values, received.temps);
        ir.addAll(rest);
        return after.get();
    }

    private @Nullable State receiveResults(State state, JavaMethod method, Received received) {
        assigned.forEach((place, transfer) -> state.set(place, transfer.receive(state, received)));
        escapes.rethrow(method, state, received);
        Transfer result = resultOf(method);
        if (result != null && result.isEmpty()) {
            overflow("The recursion has no end");
            return null;
        }
        if (result != null) {
            state.push(result.receive(state, received));
        }
        return state;
    }

    private void define(Signature signature) {
        Received received = new Received();
        define(requireNonNull(procedures.get(signature)), signature.method(), received, state -> {
            List<Operand> arguments = new ArrayList<>();
            for (Transfer transfer : requireNonNull(parameters.get(signature))) {
                arguments.add(transfer.receive(state, received));
            }
            assigned.forEach((place, transfer) -> state.set(place, transfer.receive(state, received)));
            received.borrowed.keySet().forEach(state::push);
            return evaluation.evaluateBody(state, signature.method(), arguments);
        });
    }

    /** @param body takes the state before the outermost call, and returns that with the method's result on its stack */
    private void define(
            Procedure procedure, JavaMethod method, Received received, Function<State, @Nullable State> body) {
        ir.at(site);
        Label exit = new Label();
        List<Temp> returned = new ArrayList<>();
        BiConsumer<State, Ref> leave = (end, thrown) -> {
            List<Value> values = sendResults(end, method, thrown, received);
            returned.clear();
            values.forEach(value -> returned.add(new Temp(value.type())));
            ir.add(new Break(exit, values));
        };
        List<Value> values = new ArrayList<>();
        List<Stmt> code = ir.region(() -> values.addAll(ir.block(exit, returned, ir.region(() -> {
            State start = boundary.entry();
            start.setCatcher(escapes.catcher(leave));
            State end = body.apply(start);
            if (end != null) {
                ir.at(new Site(method.frame(method.bytecode().line(0)), site));
                leave.accept(end, new Null());
            }
        }))));
        procedure.define(received.temps, code, values);
    }

    private List<Value> sendResults(State end, JavaMethod method, Ref thrown, Received parameters) {
        Sent sent = new Sent();
        Loans.repay(boundary, end, parameters, sent);
        sendAssigned(end, sent);
        escapes.send(method, end, thrown, sent);
        Transfer result = resultOf(method);
        if (result != null) {
            result.send(end, thrown instanceof Null ? end.pop() : null, sent);
        }
        Loans.requireFresh(sent.loans, parameters);
        return sent.values;
    }

    /** Null if the method returns nothing. */
    private @Nullable Transfer resultOf(JavaMethod method) {
        Class<?> type = method.returnType();
        return type == void.class
                ? null
                : results.computeIfAbsent(
                        method,
                        _ -> type.isPrimitive()
                                ? Transfer.of(boundary, Element.of(type).type())
                                : new Transfer(boundary));
    }

    private void sendAssigned(State state, Sent sent) {
        for (State.Place place : boundary.changedIn(state)) {
            assigned.computeIfAbsent(place, _ -> {
                boundary.widen();
                return new Transfer(boundary);
            });
        }
        int lent = sent.loans.size();
        assigned.forEach((place, transfer) -> transfer.send(state, state.get(place), sent));
        Loans.requireNone(sent.loans.subList(lent, sent.loans.size()));
    }
}

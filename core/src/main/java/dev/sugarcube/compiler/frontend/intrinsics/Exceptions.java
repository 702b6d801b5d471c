package dev.sugarcube.compiler.frontend.intrinsics;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.heap.Checks;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.State;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns {@code throw} into a failure, with the exception's message as one of the {@link Strings}. */
public final class Exceptions {
    private Exceptions() {}

    static Refusal cannotInspect(Invocation call) {
        return new Refusal(
                "A kernel cannot call " + call.method() + ": it can only create an exception and throw it",
                "catch the KernelFaultException around the launch, and inspect that.");
    }

    static @Nullable State construct(Invocation call) {
        List<Strings.Piece> message = call.arguments().size() == 1
                ? List.of()
                : List.of(new Strings.Piece(
                        call.arguments().get(1), call.method().type().parameterType(0)));
        ThrowPath throwPath = call.evaluator().throwPath();
        boolean wasActive = throwPath.isActive();
        throwPath.setActive(true);
        State created = Strings.assign(call.evaluator(), call.state(), (Instance) call.first(), message);
        throwPath.setActive(wasActive);
        return created;
    }

    public static @Nullable State raise(Evaluator evaluator, State state) {
        return evaluator.heap().dereference(state, state.pop(), (path, thrown) -> {
            List<Strings.Piece> message = thrown instanceof Instance exception
                    ? List.of(new Strings.Piece(requireNonNull(path.get(Strings.textOf(exception)))))
                    : List.of();
            return Strings.join(
                    evaluator,
                    path,
                    message,
                    (_, text) -> Checks.fail(
                            evaluator.ir(),
                            FormatString.of("The kernel threw " + thrown.type().getName()
                                            + (text.format().parts().isEmpty() ? "" : ": "))
                                    .then(text.format()),
                            text.values(),
                            "correct the input that leads there."));
        });
    }
}

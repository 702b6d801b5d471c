package dev.sugarcube.compiler.frontend;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.Operand.Instance;
import java.lang.constant.ConstantDescs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns {@code throw} into a failure, with the exception's message as one of the {@link Texts}. */
final class Throws {
    private Throws() {}

    static boolean handles(JavaMethod method) {
        return Throwable.class.isAssignableFrom(method.owner())
                && Linker.isJdk(method.owner().getName());
    }

    static @Nullable State call(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        if (!method.name().equals(ConstantDescs.INIT_NAME)) {
            throw new Refusal(
                    "A kernel cannot call " + method + ": it can only create an exception and throw it",
                    "catch the KernelFaultException around the launch, and inspect that.");
        }
        List<Texts.Piece> message = arguments.size() == 1
                ? List.of()
                : List.of(new Texts.Piece(arguments.get(1), method.type().parameterType(0)));
        boolean wasThrowing = evaluation.throwing;
        evaluation.throwing = true;
        State created = Texts.assign(evaluation, state, (Instance) arguments.getFirst(), message);
        evaluation.throwing = wasThrowing;
        return created;
    }

    static @Nullable State raise(Evaluation evaluation, State state) {
        return evaluation.dereference(state, state.pop(), (path, thrown) -> {
            List<Texts.Piece> message = thrown instanceof Instance exception
                    ? List.of(new Texts.Piece(requireNonNull(path.get(Texts.textOf(exception)))))
                    : List.of();
            return Texts.join(
                    evaluation,
                    path,
                    message,
                    (_, text) -> evaluation.fail(
                            Template.of("The kernel threw " + thrown.type().getName()
                                            + (text.template().parts().isEmpty() ? "" : ": "))
                                    .then(text.template()),
                            text.values(),
                            "correct the input that leads there."));
        });
    }
}

package dev.sugarcube.compiler.frontend.intrinsics;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.State;
import java.lang.constant.ConstantDescs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns {@code throw} into a failure, with the exception's message as one of the {@link Strings}. */
public final class Exceptions {
    private Exceptions() {}

    public static boolean handles(JavaMethod method) {
        return Throwable.class.isAssignableFrom(method.owner())
                && Linker.isJdk(method.owner().getName());
    }

    public static @Nullable State call(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        if (!method.name().equals(ConstantDescs.INIT_NAME)) {
            throw new Refusal(
                    "A kernel cannot call " + method + ": it can only create an exception and throw it",
                    "catch the KernelFaultException around the launch, and inspect that.");
        }
        List<Strings.Piece> message = arguments.size() == 1
                ? List.of()
                : List.of(new Strings.Piece(arguments.get(1), method.type().parameterType(0)));
        boolean wasThrowing = evaluation.throwing;
        evaluation.throwing = true;
        State created = Strings.assign(evaluation, state, (Instance) arguments.getFirst(), message);
        evaluation.throwing = wasThrowing;
        return created;
    }

    public static @Nullable State raise(Evaluation evaluation, State state) {
        return evaluation.dereference(state, state.pop(), (path, thrown) -> {
            List<Strings.Piece> message = thrown instanceof Instance exception
                    ? List.of(new Strings.Piece(requireNonNull(path.get(Strings.textOf(exception)))))
                    : List.of();
            return Strings.join(
                    evaluation,
                    path,
                    message,
                    (_, text) -> evaluation.fail(
                            FormatString.of("The kernel threw " + thrown.type().getName()
                                            + (text.template().parts().isEmpty() ? "" : ": "))
                                    .then(text.template()),
                            text.values(),
                            "correct the input that leads there."));
        });
    }
}

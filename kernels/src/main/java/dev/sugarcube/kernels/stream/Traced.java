package dev.sugarcube.kernels.stream;

import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.types.Packing;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An object of a stream, with the element that it was made from. An object that cannot be stored, such as a string, is
 * stored as that origin and made again when it is needed.
 */
record Traced<T>(@Nullable Object origin, T value) {
    /** Stores an object as its origin. */
    record Recipe<E, T>(Packing<E> origins, Function<E, T> make) implements Packing<Traced<T>> {
        @Override
        public int words() {
            return origins.words();
        }

        @Override
        @SuppressWarnings({"unchecked", "NullAway"}) // The stage that has this recipe has set the origin.
        public int word(Traced<T> traced, int which) {
            return origins.word((E) traced.origin, which);
        }

        @Override
        public Traced<T> assemble(IntUnaryOperator word) {
            E origin = origins.assemble(word);
            return new Traced<>(origin, make.apply(origin));
        }
    }

    static <T> Traced<T> of(T value) {
        return new Traced<>(null, value);
    }

    static <E, T> Pipe<Traced<T>> map(Pipe<E> pipe, Function<E, T> function) {
        Emitter.Stage<E, Traced<T>> stage =
                (element, sink) -> sink.accept(new Traced<>(element, function.apply(element)));
        return pipe.then(
                Emitter.Yield.ONE,
                stage,
                () -> byValue(pipe.on(), pipe.example().then(stage))
                        .orElseGet(() -> recipe(pipe.on(), pipe.packing().get(), function)));
    }

    private static <E, T> Recipe<E, T> recipe(Launcher on, Packing<E> origins, Function<E, T> function) {
        if (on.effectsOf(1, 1, (_, _) -> {
                    var _ = function.apply(LambdaChecks.unknown(origins));
                })
                .mayWriteArrays()) {
            throw new Arguments("Parallel")
                    .refusal(
                            "a lambda of map writes captured data, but it runs again wherever its result is needed, since the device cannot store that",
                            "do those writes in peek or forEach, or let the results be numbers, enum constants or records of those");
        }
        return new Recipe<>(origins, function);
    }

    /** The objects of a {@code flatMap} have no origin that gives them alone. */
    static <E, T> Pipe<Traced<T>> flatMap(Pipe<E> pipe, Emitter.Stage<E, T> objects) {
        Emitter.Stage<E, Traced<T>> stage = (element, sink) -> objects.push(element, value -> sink.accept(of(value)));
        Emitter<Traced<T>> example = pipe.example().then(stage);
        return pipe.then(
                Emitter.Yield.MANY,
                stage,
                () -> byValue(pipe.on(), example).orElseThrow(() -> cannotStore(pipe.on(), example, "flatMap")));
    }

    /** The action may change an object, which its recipe would make afresh. */
    static <T> Pipe<Traced<T>> peek(Pipe<Traced<T>> pipe, Consumer<? super T> action) {
        return pipe.peek(traced -> action.accept(traced.value)).storedBy(() -> {
            Packing<Traced<T>> packing = pipe.packing().get();
            if (packing instanceof Recipe<?, ?>
                    && !classesOf(pipe.on(), pipe.example()).stream().allMatch(Traced::isImmutable)) {
                throw cannotStore(pipe.on(), pipe.example(), "peek");
            }
            return packing;
        });
    }

    private static boolean isImmutable(Class<?> type) {
        return type.isRecord() || type == String.class || type == Void.class;
    }

    static <T> Packing<Traced<T>> byValue(Packing<T> values) {
        return Packings.converted(values, Traced::value, Traced::of);
    }

    static <T> Optional<Packing<Traced<T>>> byValue(Launcher on, Emitter<Traced<T>> example) {
        return Packings.of(on, values(example)).map(Traced::byValue);
    }

    private static <T> Emitter<T> values(Emitter<Traced<T>> example) {
        return example.then((traced, sink) -> sink.accept(traced.value));
    }

    static <T> Set<Class<?>> classesOf(Launcher on, Emitter<Traced<T>> example) {
        return Packings.classesOf(on, values(example));
    }

    private static <T> IllegalArgumentException cannotStore(Launcher on, Emitter<Traced<T>> example, String stage) {
        String names = classesOf(on, example).stream()
                .filter(type -> type != Void.class)
                .map(Class::getSimpleName)
                .sorted()
                .collect(Collectors.joining(" and "));
        return new Arguments("Parallel")
                .refusal(
                        "the elements of " + stage + " must be stored on the device, but they are of " + names,
                        "let them be numbers, enum constants or records of those, all of one class");
    }
}

package dev.sugarcube.kernels.stream;

import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.types.ElementType;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Kernel code that gives the elements of each position of a source, after all the stages that are fused with it. */
interface Emitter<E> {
    interface Sink<E> {
        /** Tells whether more elements are wanted. */
        boolean accept(E element);
    }

    /** A stateless step, such as a map or a filter. */
    interface Stage<E, R> {
        /** Tells whether more elements are wanted. */
        boolean push(E element, Sink<R> sink);
    }

    /** How many elements a position gives. */
    enum Yield {
        ONE,
        AT_MOST_ONE,
        MANY;

        Yield then(Yield next) {
            return compareTo(next) < 0 ? next : this;
        }
    }

    /** Tells whether the stream goes on after this position. */
    boolean emit(int position, Sink<E> sink);

    static <E> Emitter<E> of(IntFunction<E> element) {
        return (position, sink) -> sink.accept(element.apply(position));
    }

    default <R> Emitter<R> then(Stage<E, R> stage) {
        return (position, sink) -> emit(position, element -> stage.push(element, sink));
    }

    default void forEach(int position, Consumer<E> action) {
        var _ = emit(position, element -> {
            action.accept(element);
            return true;
        });
    }

    /** Like {@link #forEach}, but the compiler cannot tell that it never stops, and so accepts an endless inner stream. */
    default void probe(int position, Consumer<E> action) {
        var _ = emit(position, element -> {
            action.accept(element);
            return LambdaChecks.unknown(ElementType.ints()) == 0;
        });
    }
}

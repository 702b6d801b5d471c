package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.FloatMath;
import org.jspecify.annotations.Nullable;

/** What the user's lambdas make of a scaled score. */
public sealed interface ScoreChange {
    float apply(float score, int batch, int head, int query, int key);

    /** The derivative by the score, which is zero unless {@link #isDifferentiable}. */
    float slope(float score, int batch, int head, int query, int key);

    boolean isDifferentiable();

    /** Whether the slope is always one. */
    boolean isAdditive();

    /** The same, with lambdas that the kernels' fast math leaves alone. */
    ScoreChange exact();

    interface Term {
        float of(int batch, int head, int query, int key);
    }

    interface Function {
        float apply(float score, int batch, int head, int query, int key);
    }

    record Bias(Term term) implements ScoreChange {
        @Override
        public float apply(float score, int batch, int head, int query, int key) {
            return score + term.of(batch, head, query, key);
        }

        @Override
        public float slope(float score, int batch, int head, int query, int key) {
            return 1;
        }

        @Override
        public boolean isDifferentiable() {
            return true;
        }

        @Override
        public boolean isAdditive() {
            return true;
        }

        @Override
        public ScoreChange exact() {
            return new Bias((b, h, q, k) -> FloatMath.exactly(() -> term.of(b, h, q, k)));
        }
    }

    record Given(Function function, @Nullable Function derivative) implements ScoreChange {
        @Override
        public float apply(float score, int batch, int head, int query, int key) {
            return function.apply(score, batch, head, query, key);
        }

        @Override
        public float slope(float score, int batch, int head, int query, int key) {
            return derivative == null ? 0 : derivative.apply(score, batch, head, query, key);
        }

        @Override
        public boolean isDifferentiable() {
            return derivative != null;
        }

        @Override
        public boolean isAdditive() {
            return false;
        }

        @Override
        public ScoreChange exact() {
            return new Given(exact(function), derivative == null ? null : exact(derivative));
        }

        private static Function exact(Function given) {
            return (s, b, h, q, k) -> FloatMath.exactly(() -> given.apply(s, b, h, q, k));
        }
    }

    record Chain(ScoreChange first, ScoreChange next) implements ScoreChange {
        @Override
        public float apply(float score, int batch, int head, int query, int key) {
            return next.apply(first.apply(score, batch, head, query, key), batch, head, query, key);
        }

        @Override
        public float slope(float score, int batch, int head, int query, int key) {
            return first.slope(score, batch, head, query, key)
                    * next.slope(first.apply(score, batch, head, query, key), batch, head, query, key);
        }

        @Override
        public boolean isDifferentiable() {
            return first.isDifferentiable() && next.isDifferentiable();
        }

        @Override
        public boolean isAdditive() {
            return first.isAdditive() && next.isAdditive();
        }

        @Override
        public ScoreChange exact() {
            return new Chain(first.exact(), next.exact());
        }
    }
}

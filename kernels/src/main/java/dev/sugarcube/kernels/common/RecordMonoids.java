package dev.sugarcube.kernels.common;

import dev.sugarcube.KernelEffects;
import dev.sugarcube.Launcher;
import dev.sugarcube.RecordArray;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Packing;
import dev.sugarcube.kernels.types.RecordPacking;
import java.util.stream.IntStream;

/** Checks a user's identity and combiner of records, and makes a monoid of them. */
public final class RecordMonoids {
    /** The words, without their signs, that a float's NaN has and that a double's starts with. */
    private static final int FLOAT_NAN = 0x7FC0_0000;

    private static final int DOUBLE_NAN = 0x7FF8_0000;

    private RecordMonoids() {}

    /**
     * A mean of no values is 0 / 0, so many a combiner cannot take the identity twice. No loop asks that of it, but a
     * parallel order does. Unless a try on the host shows that it can, the identity is kept from its right side.
     */
    public static <T> Monoid<T> of(
            Launcher on, Arguments arguments, T identity, Operator<T> combiner, RecordArray<T> out) {
        if (!out.type().recordClass().isInstance(identity)) {
            throw arguments.refusal(
                    "the identity is " + identity + ", but out is " + out,
                    "pass the " + out.type().recordClass().getSimpleName() + " that changes no other");
        }
        Packing<T> packing = new RecordPacking<>(out.type());
        int[] words = wordsOf(packing, identity);
        KernelEffects effects = on.effectsOf(
                1, 1, (_, _) -> combiner.combine(LambdaChecks.unknown(packing), LambdaChecks.unknown(packing)));
        new LambdaChecks(on, arguments).requireHarmless("the combiner", effects, "out", out);
        if (effects.isPure() && takesIdentityTwice(arguments, packing, identity, words, combiner)) {
            return new Monoid<>(packing, identity, combiner);
        }
        return new Monoid<>(
                packing,
                identity,
                (left, right) -> areSame(packing, right, identity) ? left : combiner.combine(left, right));
    }

    private static <T> boolean takesIdentityTwice(
            Arguments arguments, Packing<T> packing, T identity, int[] words, Operator<T> combiner) {
        T twice;
        int[] result;
        try {
            twice = combiner.combine(identity, identity);
            result = wordsOf(packing, twice);
        } catch (RuntimeException | AssertionError _) {
            return false;
        }
        int[] changed = IntStream.range(0, words.length)
                .filter(which -> result[which] != words[which] && ((result[which] | words[which]) << 1) != 0)
                .map(which -> result[which] & Integer.MAX_VALUE)
                .toArray();
        if (changed.length > 0 && IntStream.of(changed).noneMatch(word -> word == FLOAT_NAN || word == DOUBLE_NAN)) {
            throw MonoidLaws.notIdentity(arguments, identity, identity, twice);
        }
        return changed.length == 0;
    }

    private static <T> int[] wordsOf(Packing<T> packing, T value) {
        return IntStream.range(0, packing.words())
                .map(which -> packing.word(value, which))
                .toArray();
    }

    private static <T> boolean areSame(Packing<T> packing, T first, T second) {
        int differences = 0;
        for (@Unroll int which = 0; which < packing.words(); which++) {
            differences |= packing.word(first, which) ^ packing.word(second, which);
        }
        return differences == 0;
    }
}

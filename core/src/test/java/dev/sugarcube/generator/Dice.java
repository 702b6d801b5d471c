package dev.sugarcube.generator;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** The generator's only source of chance, so that a seed decides everything. */
final class Dice {
    private final SplittableRandom random;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    /** One way to go on, taken in proportion to its weight. A weight of zero rules it out. */
    record Choice(int weight, Supplier<String> text) {}

    static Choice choice(int weight, Supplier<String> text) {
        return new Choice(weight, text);
    }

    String choose(Choice... choices) {
        int roll = below(Arrays.stream(choices).mapToInt(Choice::weight).sum());
        for (Choice choice : choices) {
            roll -= choice.weight();
            if (roll < 0) {
                return choice.text().get();
            }
        }
        throw new AssertionError("The roll is less than the sum of the weights");
    }

    long bits() {
        return random.nextLong();
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    boolean percent(int chance) {
        return below(100) < chance;
    }

    <T> T pick(List<T> options) {
        return options.get(below(options.size()));
    }

    String pick(String... options) {
        return options[below(options.length)];
    }

    /** Favours the types that kernels use most. */
    Primitive type() {
        return percent(15) ? Primitive.BOOLEAN : numericType();
    }

    Primitive numericType() {
        return percent(35) ? pick(List.of(Primitive.FLOAT, Primitive.FLOAT, Primitive.DOUBLE)) : integralType();
    }

    Primitive integralType() {
        return percent(50)
                ? Primitive.INT
                : pick(List.of(Primitive.BYTE, Primitive.SHORT, Primitive.CHAR, Primitive.LONG, Primitive.LONG));
    }
}

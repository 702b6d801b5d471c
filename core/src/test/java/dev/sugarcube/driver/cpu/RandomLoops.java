package dev.sugarcube.driver.cpu;

import java.util.List;
import java.util.Random;

/** Draws the source of kernels whose items, or whose inner loops, branch over numbers of every type. */
final class RandomLoops {
    /** The variables: a float, a double, an int and a long. */
    private static final List<String> NAMES = List.of("f", "d", "n", "w");

    private static final List<String> TYPES = List.of("float", "double", "int", "long");

    private final Random random;
    private final boolean isInner;

    private RandomLoops(long seed) {
        this.random = new Random(seed);
        this.isInner = random.nextBoolean();
    }

    /** A lambda of {@code item} over the arrays of {@link VectorCodeTest.Arrays}, which are in scope. */
    static String lambda(long seed) {
        RandomLoops loops = new RandomLoops(seed);
        String body = "float f = fs[i]; double d = ds[i]; int n = ns[i]; long w = ws[i];" + loops.statements(3, 6)
                + "fOut[i] = f; nOut[i] = n;" + loops.pick("", "dOut[i] = d;", "wOut[i] = w;");
        return loops.isInner
                ? "item -> { if (item >= 3) return; int kept = item; for (int i = item * 400; i < item * 400 + size / 3; i++) {"
                        + body + "} nOut[item * 400] += kept; }"
                : "item -> { int i = item; int kept = 3;" + body + "}";
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String statements(int depth, int most) {
        StringBuilder code = new StringBuilder();
        for (int left = 1 + random.nextInt(most); left > 0; left--) {
            int type = random.nextInt(NAMES.size());
            code.append(
                    switch (random.nextInt(depth > 0 ? 14 : 9)) {
                        case 0 -> pick("fOut[i] += f;", "hOut[i] = (short) n;", "wOut[i] = w;", "dOut[i] = d;");
                        case 1 ->
                            random.nextInt(3) > 0
                                    ? ""
                                    : pick("kept = kept * 3 + n;", "if (n > kept) kept = n;", "nOut[i] ^= kept;");
                        case 2 -> "if (" + test(1) + ") " + (isInner ? "continue;" : "return;");
                        case 9, 10, 11 ->
                            "if (" + test(1) + ") {" + statements(depth - 1, 4) + "} else {" + statements(depth - 1, 2)
                                    + "}";
                        case 12 -> "if (" + test(1) + ") {" + statements(depth - 1, 4) + "}";
                        case 13 ->
                            "if (i == 777) {"
                                    + pick("for (int k = 0; k < (n & 3); k++) f *= 2;", isInner ? "break;" : "n++;")
                                    + "}";
                        default -> NAMES.get(type) + " = " + number(type, 3) + ";";
                    });
        }
        return code.toString();
    }

    private String test(int depth) {
        int type = random.nextInt(NAMES.size());
        return switch (random.nextInt(depth > 0 ? 8 : 5)) {
            case 0 ->
                pick("size > 5", "size < 5", "i > 600", "i + 2147483000 > 0", "Integer.compareUnsigned(n, 9) < 0");
            case 5, 6 -> "(" + test(depth - 1) + pick(" && ", " || ", " ^ ") + test(depth - 1) + ")";
            case 7 -> "!(" + test(depth - 1) + ")";
            default -> number(type, 1) + pick(" < ", " <= ", " > ", " >= ", " == ", " != ") + number(type, 0);
        };
    }

    private String number(int type, int depth) {
        boolean isReal = type < 2;
        String name = NAMES.get(type);
        if (depth == 0) {
            return "(" + TYPES.get(type) + ") "
                    + pick(
                            name,
                            name,
                            name + "s[i + 1]",
                            name + "s[size + 8 - i]",
                            name + "s[n & 255]",
                            name + "s[3]",
                            "i",
                            "0",
                            "-1",
                            isReal ? pick("0.75", "1e-44", "1e30") : "hs[i]");
        }
        String a = number(type, depth - 1);
        String b = number(type, random.nextInt(depth));
        return switch (random.nextInt(9)) {
            case 0 -> "(" + TYPES.get(type) + ") " + number(random.nextInt(NAMES.size()), depth - 1);
            case 1 -> "(" + test(0) + " ? " + a + " : " + b + ")";
            case 2 -> pick("Math.min(", "Math.max(") + a + ", " + b + ")";
            case 3 ->
                isReal
                        ? "Math.fma(" + a + ", " + b + ", " + name + ")"
                        : "(" + name + " != 0 ? " + a + pick(" / ", " % ") + name + " : 7)";
            case 4 ->
                isReal
                        ? "(" + TYPES.get(type) + ") "
                                + pick("Math.sqrt(", "Math.floor(", "Math.abs(", "Math.exp(", "Math.tanh(") + a + ")"
                        : "(" + a + pick(" << ", " >> ", " >>> ") + pick("5", "size", "n") + ")";
            case 5 ->
                isReal
                        ? pick("FloatMath.exp(f)", "FloatMath.erf(f)", "FloatMath.sin(f)")
                        : "(" + a + pick(" & ", " | ", " ^ ") + b + ")";
            default -> "(" + a + pick(" + ", " - ", " * ", isReal ? " / " : " + ") + b + ")";
        };
    }
}

package dev.sugarcube.compiler.frontend.refusal;

import java.util.List;
import java.util.regex.Pattern;

/** What to write in place of a method that a kernel cannot call. */
public final class Workarounds {
    public static final String FOR_RACE =
            "items run at once and in any order, so a shared total needs an atomic or a reduce: keep it in an array, as"
                    + " in total[0] += v, or in an AtomicInteger; or let each item write its own element and combine those.";

    static final String OTHERWISE =
            "call it before the launch and capture the result, or write the arithmetic out in the kernel.";

    private record Workaround(Pattern methods, String fix) {
        Workaround(String methods, String fix) {
            this(Pattern.compile(methods), fix);
        }
    }

    /** The first that matches applies. */
    private static final List<Workaround> KNOWN = List.of(
            new Workaround(
                    "java\\..*[Rr]andom.*",
                    "make a generator in the kernel with a seed for each item, as in new SplittableRandom(seed + i), or use Philox, in sugarcube-kernels."),
            new Workaround(
                    "dev\\.sugarcube\\.Launcher\\..*",
                    "write the inner launch as a for loop, or launch once with forEach(width, height, ...)."),
            new Workaround(
                    "dev\\.sugarcube\\..*",
                    "make that call before or after the launch. For an item's own scratch, use a plain new array."),
            new Workaround(
                    "java\\.nio\\.\\w*Buffer\\w*\\..*|(java\\.lang|jdk\\.internal)\\.foreign\\..*",
                    "read and write one number at a time, at an index or an offset, as in buffer.get(i) or"
                            + " segment.getAtIndex(JAVA_INT, i). Make views and layouts before the launch."),
            new Workaround(
                    "java\\.util\\.(stream\\..*|.*\\.stream)",
                    "write the stream as a for loop over an array of primitives."),
            new Workaround("java\\.util\\..*\\.removeIf", "walk the collection with an iterator, and call its remove."),
            new Workaround(
                    "java\\.util\\.concurrent\\.atomic\\..*",
                    "use an AtomicInteger, an AtomicLong, an AtomicBoolean or a LongAdder, or update an array's element."),
            new Workaround(
                    "java\\.util\\.concurrent\\.Concurrent.*",
                    "capture a copy that no thread changes, as in new HashMap<>(map)."),
            new Workaround(
                    "java\\.util\\.[\\w.$]*(List|Map|Set|Deque|Queue|Stack|Vector|Collections?)[\\w$]*\\..*",
                    "keep the data in an array of primitives, in an ArrayList, ArrayDeque or PriorityQueue that the kernel makes, or in a captured list, set or map that the kernel only reads."),
            new Workaround("java\\.io\\.Print.*", "join the text with +, and pass it to print or println."),
            new Workaround("java\\.lang\\.String\\.format.*", "join the text with +, not with format."),
            new Workaround(".*\\.(equals|hashCode)", "write that method out, in terms of primitive fields."));

    private Workarounds() {}

    /** The fix for a call of the method, which is named with its class. */
    static String to(String method) {
        return KNOWN.stream()
                .filter(known -> known.methods().matcher(method).matches())
                .map(Workaround::fix)
                .findFirst()
                .orElse(OTHERWISE);
    }
}

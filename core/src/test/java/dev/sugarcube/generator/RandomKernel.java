package dev.sugarcube.generator;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Array;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The source of a random kernel: a class that, given values for the captures by name, returns the lambda.
 *
 * @param hazardous whether some items may throw; no item of any other kernel does, whatever its inputs
 * @param markedSource the source with the marks of {@link SubnormalWatch} still in it
 */
record RandomKernel(long seed, int items, boolean hazardous, List<Capture> captures, String markedSource) {
    private static final String HEADER = """
            import dev.sugarcube.Kernel1D;
            import java.util.Map;
            import java.util.function.Function;

            public class %s implements Function<Map<String, Object>, Kernel1D>\s""";

    static RandomKernel of(long seed) {
        var dice = new Dice(seed);
        boolean elementWise = dice.percent(20);
        boolean hazardous = dice.percent(20);
        var draft = new Draft(dice, dice.between(40, 300), elementWise ? 0 : dice.between(4, 18), hazardous);
        var scope = new Scope(true, elementWise ? 0 : 3);
        scope.addCounter("i", draft.items - 1);

        String body = elementWise ? elementWiseBody(draft, scope) : structuredBody(draft, scope);
        String factory = draft.captures().stream()
                        .map(capture -> "%1$s %2$s = (%1$s) captures.get(\"%2$s\");\n"
                                .formatted(capture.declaredType(), capture.name()))
                        .collect(joining())
                + "return i -> " + Statements.braces(body).stripTrailing() + ";\n";
        String members = "public Kernel1D apply(Map<String, Object> captures) " + Statements.braces(factory)
                + draft.helpers.declarations(dice.percent(70));
        String source = References.IMPORTS + HEADER.formatted(className(seed)) + Statements.braces(members);
        return new RandomKernel(seed, draft.items, hazardous, draft.captures(), source);
    }

    String className() {
        return className(seed);
    }

    String source() {
        return SubnormalWatch.withoutWatch(markedSource);
    }

    /** Returns the same values for the captures at every call, in new arrays. */
    Map<String, Object> newCaptures() {
        var dice = new Dice(~seed);
        Map<String, Object> values = new LinkedHashMap<>();
        for (Capture capture : captures) {
            values.put(
                    capture.name(),
                    switch (capture) {
                        case Capture.Scalar scalar -> scalar.type().randomValue(dice);
                        case Capture.Input input -> randomArray(input.type(), input.length(), dice);
                        // The spare elements, and those of items that return early, must keep their values.
                        case Capture.Output output -> initialOutput(output.type(), items + 3, dice);
                    });
        }
        return values;
    }

    private static String className(long seed) {
        return "Kernel" + Long.toUnsignedString(seed);
    }

    private static Object randomArray(Primitive type, int length, Dice dice) {
        Object array = type.newArray(length);
        for (int i = 0; i < length; i++) {
            Array.set(array, i, type.randomValue(dice));
        }
        return array;
    }

    /** Floats start as whole numbers, because {@link SubnormalWatch} cannot see what {@code +=} reads. */
    private static Object initialOutput(Primitive type, int length, Dice dice) {
        if (type != Primitive.FLOAT) {
            return randomArray(type, length, dice);
        }
        float[] array = new float[length];
        for (int i = 0; i < length; i++) {
            array[i] = dice.between(-99, 99);
        }
        return array;
    }

    /** Straight-line stores at the item's own index: the shape that compilers vectorise. */
    private static String elementWiseBody(Draft draft, Scope scope) {
        var body = new StringBuilder();
        for (int count = draft.dice.between(1, 3); count > 0; count--) {
            Primitive type = draft.dice.type();
            String name = draft.freshName("v");
            String element = SubnormalWatch.mark(type, draft.fullInput(type).name() + "[i]");
            body.append("%s %s = %s;\n".formatted(type, name, element));
            scope.variables.add(new Scope.Variable(name, type, false));

            String operator = draft.dice.percent(70) ? "=" : type == Primitive.BOOLEAN ? "^=" : "+=";
            String value = draft.expressions.of(type, scope, draft.dice.between(2, 3));
            String store = "%s[i] %s %s".formatted(draft.output(type), operator, value);
            body.append(SubnormalWatch.mark(type, store)).append(";\n");
        }
        if (draft.takeHazard(100)) {
            body.append("int hash = 0;\n").append(draft.accesses.unsafeRead(scope));
            body.append(draft.output(Primitive.INT)).append("[i] = hash;\n");
        }
        return body.toString();
    }

    private static String structuredBody(Draft draft, Scope scope) {
        var body = new StringBuilder("int hash = 0;\n");
        String storeHash = draft.output(Primitive.INT) + "[i] = hash;\n";
        scope.jumps.add(from -> Statements.mixAll(from.variables) + storeHash + "return;\n");

        body.append(draft.statements.declaration(Primitive.INT, scope, 0));
        for (int count = draft.dice.between(1, 3); count > 0; count--) {
            body.append(draft.statements.declaration(draft.dice.type(), scope, 0));
        }
        for (int count = draft.dice.percent(50) ? draft.dice.between(1, 4) : 0; count > 0; count--) {
            body.append(draft.references.declaration(scope));
        }
        List<Scope.Variable> results = scope.assignable();
        String mixObjects = References.mixAll(scope.references);
        body.append(draft.statements.sequence(scope, Integer.MAX_VALUE)).append(mixObjects);
        if (draft.takeHazard(100)) {
            body.append(draft.accesses.unsafeRead(scope));
        }
        for (Scope.Variable result : results) {
            body.append("%s[i] = %s;\n".formatted(draft.output(result.type()), result.name()));
        }
        return body + storeHash;
    }
}

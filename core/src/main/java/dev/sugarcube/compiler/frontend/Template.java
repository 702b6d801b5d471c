package dev.sugarcube.compiler.frontend;

import dev.sugarcube.compiler.frontend.Operand.Captured;
import dev.sugarcube.compiler.ir.Element;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A string with gaps for what is known only at a launch, or as the kernel runs. */
record Template(List<Part> parts) {
    static final Template GAP_FOR_INT = gap(Element.INT);

    sealed interface Part {}

    record Literal(String text) implements Part {}

    /** A number of the kernel's, shown as this type. */
    record Gap(Element format) implements Part {}

    /** What {@code toString} gives for an object of the host. */
    record Shown(Captured object) implements Part {}

    static Template of(String text) {
        return new Template(text.isEmpty() ? List.of() : List.of(new Literal(text)));
    }

    static Template gap(Element format) {
        return new Template(List.of(new Gap(format)));
    }

    Template then(String text) {
        return then(of(text));
    }

    Template then(Template next) {
        return new Template(Stream.concat(parts.stream(), next.parts.stream()).toList());
    }

    /** The text round the numbers. A failure outlives its launch's objects, so it cannot show them. */
    List<String> fragments() {
        List<String> fragments = new ArrayList<>(List.of(""));
        for (Part part : parts) {
            fragments.add(
                    switch (part) {
                        case Literal(var text) -> fragments.removeLast() + text;
                        case Shown _ -> fragments.removeLast() + "?";
                        case Gap _ -> "";
                    });
        }
        return List.copyOf(fragments);
    }

    List<Element> formats() {
        return parts.stream()
                .filter(Gap.class::isInstance)
                .map(part -> ((Gap) part).format())
                .toList();
    }
}

package dev.sugarcube.frontend;

import dev.sugarcube.ir.Element;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A string with gaps for numbers that are known only as the kernel runs. */
record Template(List<String> fragments, List<Element> formats) {
    static final Template GAP_FOR_INT = gap(Element.INT);

    static Template of(String text) {
        return new Template(List.of(text), List.of());
    }

    static Template gap(Element format) {
        return new Template(List.of("", ""), List.of(format));
    }

    Template then(String text) {
        return then(of(text));
    }

    Template then(Template next) {
        List<String> joined = new ArrayList<>(fragments);
        joined.add(joined.removeLast() + next.fragments.getFirst());
        joined.addAll(next.fragments.subList(1, next.fragments.size()));
        return new Template(
                joined, Stream.concat(formats.stream(), next.formats.stream()).toList());
    }
}

package dev.sugarcube.lower;

import dev.sugarcube.ir.Access;
import dev.sugarcube.ir.Diagnostic;
import dev.sugarcube.ir.Element;
import dev.sugarcube.ir.Kernel;
import dev.sugarcube.ir.Regions;
import dev.sugarcube.ir.Site;
import dev.sugarcube.ir.Stmt.Let;
import dev.sugarcube.ir.Stmt.Store;
import dev.sugarcube.ir.Type;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A type that some devices lack. */
public enum Feature {
    LONG("long"),
    DOUBLE("double"),
    BYTE_ARRAYS("arrays of byte or boolean"),
    SHORT_ARRAYS("arrays of short or char");

    private final String description;

    Feature(String description) {
        this.description = description;
    }

    /** Refuses a kernel at its first use of a feature that is not among those given. */
    public static void require(Kernel kernel, Set<Feature> available) {
        Regions.forEach(kernel.body(), stmt -> {
            Set<Feature> used = EnumSet.noneOf(Feature.class);
            Stream.concat(stmt.operands().stream(), stmt.defined().stream())
                    .forEach(value -> used.addAll(of(Element.of(value.type() == Type.BOOL ? Type.I32 : value.type()))));
            Access access = Access.of(stmt);
            used.addAll(access == null ? List.of() : of(access.memory().element()));
            used.removeAll(available);
            if (!used.isEmpty()) {
                Site site = stmt instanceof Let let ? let.site() : stmt instanceof Store store ? store.site() : null;
                throw new Diagnostic(
                                "The kernel uses "
                                        + (used.contains(DOUBLE)
                                                        ? DOUBLE
                                                        : used.iterator().next())
                                                .description + ", which this device lacks",
                                site == null || site.equals(Site.GENERATED) ? kernel.site() : site,
                                "use int and float (1.0f, FloatMath), or open another device, such as \"cpu\".")
                        .toRefusal();
            }
        });
    }

    /** The routines for doubles work on their bits, so doubles need longs too. */
    private static List<Feature> of(Element element) {
        return switch (element) {
            case BOOLEAN, BYTE -> List.of(BYTE_ARRAYS);
            case SHORT, CHAR -> List.of(SHORT_ARRAYS);
            case LONG -> List.of(LONG);
            case DOUBLE -> List.of(LONG, DOUBLE);
            case INT, FLOAT -> List.of();
        };
    }
}

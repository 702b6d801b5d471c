package dev.sugarcube.compiler.frontend.pack;

import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.frontend.value.LinkId;
import dev.sugarcube.compiler.frontend.value.TableId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A column of references, each in a <em>slot</em>. A slot's <em>tag</em> is the position of its target in {@link #targets}.
 * What the host has put there comes first, so a higher tag marks a slot that the kernel has assigned.
 */
public final class Link {
    /** The bits of a tag. Once an object is stored, those above them have one more than the tag before that. */
    public static final int TAG_BITS = 16;

    public static final int TAG_MASK = (1 << TAG_BITS) - 1;

    public sealed interface Target {}

    public record Absent() implements Target {}

    /** An object that the kernel names or has captured. */
    public record Host(CapturePath path) implements Target {}

    public record Row(TableId table) implements Target {}

    public final LinkId id;

    /** Null for a root. */
    public final @Nullable Table owner;

    /** As a message names it. */
    public final String name;

    public final List<Target> targets = new ArrayList<>(List.of(new Absent()));

    /** The first tag of each class that the host may put here. The constants of an enum follow in order, as true does false. */
    public final Map<Class<?>, Integer> firstTags = new LinkedHashMap<>();

    /** The first tag that only the kernel stores. */
    public int firstStored = 1;

    /** A root has none, since its class is known. */
    public @Nullable Column tags;

    /** For the host's references into interned tables. */
    public @Nullable Column rows;

    /** For each table, the rows that the kernel stores. Whatever a race leaves in such a column is thus a row of its table. */
    public final Map<TableId, Column> storedRows = new HashMap<>();

    /** Whether the loop over its owner reads what it leads to, so that no list of those objects is made. */
    boolean isInlined;

    /** Whether one loop finds its tags and reads all that it leads to, once its slots are complete. */
    boolean isLeaf;

    final int index;

    Link(int index, LinkId id, @Nullable Table owner, String name) {
        this.index = index;
        this.id = id;
        this.owner = owner;
        this.name = name;
    }

    public List<Target> stored() {
        return targets.subList(firstStored, targets.size());
    }

    /** That of what the host has put in a slot, or -1 if the link provides for no such class. */
    @SuppressWarnings("EnumOrdinal") // The tags of an enum's constants are in their order.
    int tagOf(@Nullable Object object) {
        if (object == null) {
            return 0;
        }
        int first = firstTags.getOrDefault(classOf(object), -1);
        return first < 0
                ? first
                : first
                        + (object instanceof Enum<?> constant
                                ? constant.ordinal()
                                : object instanceof Boolean flag && flag ? 1 : 0);
    }

    /** The class by which an object finds its tag. */
    public static Class<?> classOf(Object object) {
        return object instanceof Enum<?> constant ? constant.getDeclaringClass() : object.getClass();
    }

    /** The objects of a class that has only a few, each with a tag of its own. Null for any other class. */
    public static @Nullable List<?> constantsOf(Class<?> type) {
        return type == Boolean.class ? List.of(false, true) : type.isEnum() ? List.of(type.getEnumConstants()) : null;
    }
}

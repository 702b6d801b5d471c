package dev.sugarcube.compiler.frontend.pack;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.JdkFields;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.value.LinkId;
import java.lang.classfile.Label;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The loops that read objects into columns. Their keys are columns, but for those named here. */
final class Gathers {
    /** The key of a boolean array, whose one element is set if a link leads to a class that the layout lacks. */
    static final Object MISFIT = "misfit";

    /** These also serve each evaluation of a kernel, whose layout is dropped when it restarts. */
    private static final ClassValue<Map<Field, FieldLoop>> OF_REFERENCES = new ClassValue<>() {
        @Override
        protected Map<Field, FieldLoop> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private Gathers() {}

    /** Reads a field of references into its one array. */
    static FieldLoop ofReferences(Class<?> type, Field field) {
        return OF_REFERENCES
                .get(type)
                .computeIfAbsent(
                        field,
                        _ -> FieldLoop.of(loop -> {
                            int object = loop.object(type);
                            loop.store(field, Object.class, () -> read(loop, object, field));
                        }));
    }

    /** Reads some of a table's numbers, and all that its inlined links lead to. */
    static FieldLoop ofNumbers(PackedLayout layout, Table table, List<Field> fields, List<Link> inlined) {
        return layout.loop(
                List.of(table, fields, inlined),
                loop -> gather(layout, loop, loop.object(table.type()), table, fields, inlined));
    }

    /** Finds the tags of a leaf, and reads all that it leads to. */
    static FieldLoop ofLeaf(PackedLayout layout, Link link) {
        return layout.loop(List.of(link), loop -> follow(layout, loop, loop.object(), link));
    }

    private static void gather(
            PackedLayout layout, LoopCode loop, int object, Table table, Collection<Field> fields, List<Link> links) {
        for (Field field : fields) {
            loop.store(requireNonNull(table.fields.get(field)), field.getType(), () -> read(loop, object, field));
        }
        for (Link link : links) {
            read(loop, object, ((LinkId.OfField) link.id).field());
            follow(layout, loop, loop.keep(), link);
        }
    }

    private static void follow(PackedLayout layout, LoopCode loop, int object, Link link) {
        Column tags = requireNonNull(link.tags);
        Label rest = loop.code.newLabel();
        Label done = loop.code.newLabel();
        loop.code.aload(object).ifnull(rest);
        for (int tag : link.firstTags.values()) {
            if (link.targets.get(tag) instanceof Link.Row(var id)) {
                Table table = layout.table(id);
                Label other = loop.code.newLabel();
                loop.jumpUnless(object, table.type(), other);
                loop.store(tags, int.class, () -> loop.code.loadConstant(tag));
                gather(layout, loop, object, table, table.fields.keySet(), layout.linksOf(table));
                loop.code.goto_(done).labelBinding(other);
            }
        }
        loop.code.labelBinding(rest);
        loop.store(tags, int.class, () -> loop.call(tagger(link), () -> loop.code.aload(object)));
        loop.load(tags);
        loop.code.ifge(done);
        loop.array(MISFIT, boolean.class);
        loop.code.iconst_0().iconst_1().bastore().labelBinding(done);
    }

    private static MethodHandle tagger(Link link) {
        try {
            return MethodHandles.lookup().bind(link, "tagOf", methodType(int.class, Object.class));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("A link has that method", e);
        }
    }

    private static void read(LoopCode loop, int object, Field field) {
        loop.call(getter(field), () -> loop.code.aload(object));
    }

    private static MethodHandle getter(Field field) {
        try {
            return JdkFields.has(field)
                    ? MethodHandles.lookup()
                            .findStatic(JdkFields.class, "read", methodType(Object.class, Field.class, Object.class))
                            .bindTo(field)
                            .asType(methodType(field.getType(), Object.class))
                    : MethodHandles.lookup().unreflectGetter(Linker.open(field));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The field was opened when it was packed", e);
        }
    }
}

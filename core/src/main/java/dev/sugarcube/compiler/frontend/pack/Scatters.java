package dev.sugarcube.compiler.frontend.pack;

import static java.lang.constant.ConstantDescs.CD_Double;
import static java.lang.constant.ConstantDescs.CD_Float;
import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_float;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.records.RecordMaker;
import dev.sugarcube.compiler.frontend.value.LinkId;
import dev.sugarcube.compiler.frontend.value.TableId;
import java.lang.classfile.Label;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.List;

/**
 * The loops that store what a launch has changed. Their keys are columns, what those were before, tables for their objects,
 * and links for the object that each of their tags stands for.
 */
final class Scatters {
    record Original(Column column) {}

    private Scatters() {}

    /** Assigns the numbers that have changed, so that other threads' changes to the rest survive. */
    static FieldLoop ofNumbers(PackedLayout layout, Table table, List<Field> fields) {
        return layout.loop(table, loop -> {
            int object = loop.object(table.type());
            for (Field field : fields) {
                Column column = requireNonNull(table.fields.get(field));
                Label same = loop.code.newLabel();
                loadBits(loop, column, field.getType());
                loadBits(loop, new Original(column), field.getType());
                loop.code.lcmp().ifeq(same);
                assign(loop, object, field, () -> loop.load(column));
                loop.code.labelBinding(same);
            }
        });
    }

    /** Stores the references that the kernel has assigned: in a field of the objects, or else in their own array. */
    static FieldLoop ofReferences(PackedLayout layout, Link link) {
        return layout.loop(link, loop -> {
            loadTag(loop, link);
            loop.code.loadConstant(link.firstStored).if_icmplt(loop.next);
            if (link.id instanceof LinkId.OfField(var owner, var field)) {
                assign(loop, loop.object(owner.type()), field, () -> loadReference(layout, loop, link));
            } else {
                loop.storeObject(() -> loadReference(layout, loop, link));
            }
        });
    }

    private static void loadTag(LoopCode loop, Link link) {
        loop.load(requireNonNull(link.tags));
        loop.code.loadConstant(Link.TAG_MASK).iand();
    }

    private static void loadReference(PackedLayout layout, LoopCode loop, Link link) {
        Label done = loop.code.newLabel();
        for (int tag = link.firstStored; tag < link.targets.size(); tag++) {
            if (link.targets.get(tag) instanceof Link.Row(var id)) {
                Label other = loop.code.newLabel();
                loadTag(loop, link);
                loop.code.loadConstant(tag).if_icmpne(other);
                if (id instanceof TableId.Made) {
                    make(layout, loop, layout.table(id));
                } else {
                    loop.array(layout.table(id), Object.class);
                    loop.load(requireNonNull(link.storedRows.get(id)));
                    loop.code.aaload();
                }
                loop.code.goto_(done).labelBinding(other);
            }
        }
        loop.array(link, Object.class);
        loadTag(loop, link);
        loop.code.aaload().labelBinding(done);
    }

    private static void make(PackedLayout layout, LoopCode loop, Table table) {
        Class<?> type = table.type();
        List<Field> fields = RecordMaker.fieldsOf(type);
        MethodHandle maker = JdkTypes.isBox(type)
                ? MethodHandles.identity(type)
                        .asType(MethodType.methodType(type, fields.getFirst().getType()))
                : RecordMaker.of(type);
        loop.call(maker, () -> {
            for (Field field : fields) {
                if (field.getType().isPrimitive()) {
                    loop.load(requireNonNull(table.fields.get(field)));
                } else {
                    loadReference(layout, loop, requireNonNull(layout.find(new LinkId.OfField(table.id, field))));
                }
            }
        });
    }

    private static void assign(LoopCode loop, int object, Field field, Runnable value) {
        try {
            loop.call(MethodHandles.lookup().unreflectSetter(Linker.open(field)), () -> {
                loop.code.aload(object);
                value.run();
            });
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field was opened when it was packed", e);
        }
    }

    /** As a long. */
    private static void loadBits(LoopCode loop, Object key, Class<?> type) {
        loop.load(key, type);
        if (type == double.class) {
            loop.code.invokestatic(CD_Double, "doubleToRawLongBits", MethodTypeDesc.of(CD_long, CD_double));
        } else if (type == float.class) {
            loop.code
                    .invokestatic(CD_Float, "floatToRawIntBits", MethodTypeDesc.of(CD_int, CD_float))
                    .i2l();
        } else if (type != long.class) {
            loop.code.i2l();
        }
    }
}

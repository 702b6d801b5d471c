package dev.sugarcube.compiler.frontend.pack;

import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_Double;
import static java.lang.constant.ConstantDescs.CD_Float;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_float;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import dev.sugarcube.compiler.frontend.classfile.JdkFields;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.records.HandleClass;
import dev.sugarcube.compiler.frontend.records.RecordMaker;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A loop between objects and columns. Each has a class of its own, so that it runs as if written by hand. */
abstract class FieldLoop {
    private static final ClassValue<Map<Object, FieldLoop>> LOOPS = new ClassValue<>() {
        @Override
        protected Map<Object, FieldLoop> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    abstract void run(int from, int to, @Nullable Object[] objects, Object[] columns);

    final void spread(int from, int to, @Nullable Object[] objects, Object[] columns) {
        Chunks.run(from, to, (start, end) -> run(start, end, objects, columns));
    }

    /** Reads the objects of a class into a column for each field. That of references is an {@code Object[]}. */
    static FieldLoop gathering(Class<?> type, List<Field> fields) {
        return generate(type, List.of("gather", fields), typesOf(fields), loop -> {
            loop.skipOthers(type);
            for (int i = 0; i < fields.size(); i++) {
                loop.code.aload(loop.columns[i]).iload(Emitter.INDEX);
                loop.call(getter(fields.get(i)), () -> loop.code.aload(loop.object));
                loop.code.arrayStore(TypeKind.from(fields.get(i).getType()));
            }
        });
    }

    /**
     * Assigns the primitive fields that have changed, so that other threads' changes to the rest survive. Each field has two
     * columns: what it is now, and what it was.
     */
    static FieldLoop scattering(Class<?> type, List<Field> fields) {
        List<Class<?>> types = new ArrayList<>();
        fields.forEach(field -> types.addAll(List.of(field.getType(), field.getType())));
        return generate(type, List.of("scatter", fields), types, loop -> {
            loop.skipOthers(type);
            for (int i = 0; i < fields.size(); i++) {
                int now = 2 * i;
                Label same = loop.code.newLabel();
                loop.loadBits(now);
                loop.loadBits(now + 1);
                loop.code.lcmp().ifeq(same);
                loop.call(setter(fields.get(i)), () -> {
                    loop.code.aload(loop.object);
                    loop.load(now);
                });
                loop.code.labelBinding(same);
            }
        });
    }

    /** Assigns a field of references. The columns are the values, their tags, and the least tag of those that count. */
    static FieldLoop assigning(Class<?> type, Field field) {
        return generate(type, List.of("assign", field), List.of(Object.class, int.class, int.class), loop -> {
            loop.skipOthers(type);
            loop.loadTags(1);
            loop.code.if_icmplt(loop.next);
            loop.call(setter(field), () -> {
                loop.code.aload(loop.object);
                loop.load(0);
            });
        });
    }

    /** Makes objects. After a column for each of {@link #fieldsOf} come the tags, and the tag of those to make. */
    static FieldLoop making(Class<?> type) {
        List<Field> fields = fieldsOf(type);
        List<Class<?>> types = typesOf(fields);
        types.addAll(List.of(int.class, int.class));
        return generate(type, "make", types, loop -> {
            loop.loadTags(fields.size());
            loop.code.if_icmpne(loop.next).aload(Emitter.OBJECTS).iload(Emitter.INDEX);
            loop.call(maker(type), () -> {
                for (int i = 0; i < fields.size(); i++) {
                    loop.load(i);
                }
            });
            loop.code.aastore();
        });
    }

    static List<Field> fieldsOf(Class<?> type) {
        return RecordMaker.fieldsOf(type);
    }

    private static List<Class<?>> typesOf(List<Field> fields) {
        List<Class<?>> types = new ArrayList<>();
        fields.forEach(field -> types.add(field.getType().isPrimitive() ? field.getType() : Object.class));
        return types;
    }

    private static MethodHandle maker(Class<?> type) {
        return JdkTypes.isBox(type)
                ? MethodHandles.identity(type)
                        .asType(MethodType.methodType(
                                type, fieldsOf(type).getFirst().getType()))
                : RecordMaker.of(type);
    }

    private static MethodHandle getter(Field field) {
        try {
            return JdkFields.has(field)
                    ? MethodHandles.lookup()
                            .findStatic(
                                    JdkFields.class,
                                    "read",
                                    MethodType.methodType(Object.class, Field.class, Object.class))
                            .bindTo(field)
                            .asType(MethodType.methodType(field.getType(), Object.class))
                    : MethodHandles.lookup().unreflectGetter(Linker.open(field));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The field was opened when it was packed", e);
        }
    }

    private static MethodHandle setter(Field field) {
        try {
            return MethodHandles.lookup().unreflectSetter(Linker.open(field));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field was opened when it was packed", e);
        }
    }

    private static FieldLoop generate(Class<?> type, Object key, List<Class<?>> columns, Consumer<Emitter> body) {
        return LOOPS.get(type).computeIfAbsent(key, _ -> {
            HandleClass generated = new HandleClass();
            ClassDesc base = ClassDesc.of(FieldLoop.class.getName());
            MethodHandles.Lookup made = generated.define(
                    MethodHandles.lookup(),
                    members -> members.withSuperclass(base)
                            .withMethodBody(
                                    INIT_NAME,
                                    MTD_void,
                                    0,
                                    code -> code.aload(0)
                                            .invokespecial(base, INIT_NAME, MTD_void)
                                            .return_())
                            .withMethodBody(
                                    "run",
                                    MethodTypeDesc.of(
                                            CD_void, CD_int, CD_int, CD_Object.arrayType(), CD_Object.arrayType()),
                                    ClassFile.ACC_FINAL,
                                    code -> new Emitter(generated, code, columns).emit(body)));
            try {
                return (FieldLoop) made.lookupClass().getDeclaredConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("The class has that constructor", e);
            }
        });
    }

    private static final class Emitter {
        /** The slots of the parameters. The first is the loop's counter. */
        static final int INDEX = 1;

        static final int END = 2;
        static final int OBJECTS = 3;
        static final int COLUMNS = 4;

        final CodeBuilder code;
        final int[] columns;
        final int object;
        final Label next;
        private final HandleClass generated;
        private final List<Class<?>> types;

        Emitter(HandleClass generated, CodeBuilder code, List<Class<?>> types) {
            this.generated = generated;
            this.code = code;
            this.types = types;
            this.next = code.newLabel();
            this.object = code.allocateLocal(TypeKind.REFERENCE);
            this.columns = new int[types.size()];
            for (int i = 0; i < columns.length; i++) {
                columns[i] = code.allocateLocal(TypeKind.REFERENCE);
                code.aload(COLUMNS).loadConstant(i).aaload();
                code.checkcast(types.get(i).arrayType().describeConstable().orElseThrow());
                code.astore(columns[i]);
            }
        }

        void emit(Consumer<Emitter> body) {
            Label end = code.newLabel();
            Label start = code.newBoundLabel();
            code.iload(INDEX).iload(END).if_icmpge(end);
            body.accept(this);
            code.labelBinding(next).iinc(INDEX, 1).goto_(start);
            code.labelBinding(end).return_();
        }

        void call(MethodHandle handle, Runnable arguments) {
            generated.call(code, handle, arguments);
        }

        /** Takes the object at the index, and goes on to the next unless it is of this very class. */
        void skipOthers(Class<?> type) {
            code.aload(OBJECTS).iload(INDEX).aaload().dup().astore(object).ifnull(next);
            code.aload(object).invokevirtual(CD_Object, "getClass", MethodTypeDesc.of(CD_Class));
            call(MethodHandles.constant(Object.class, type), () -> {});
            code.if_acmpne(next);
        }

        void load(int column) {
            code.aload(columns[column]).iload(INDEX).arrayLoad(TypeKind.from(types.get(column)));
        }

        /** Pushes the tag at the index, and the one number of the next column. */
        void loadTags(int column) {
            load(column);
            code.loadConstant(Link.TAG_MASK).iand();
            code.aload(columns[column + 1]).iconst_0().iaload();
        }

        /** As a long. */
        void loadBits(int column) {
            load(column);
            Class<?> type = types.get(column);
            if (type == double.class) {
                code.invokestatic(CD_Double, "doubleToRawLongBits", MethodTypeDesc.of(CD_long, CD_double));
            } else if (type == float.class) {
                code.invokestatic(CD_Float, "floatToRawIntBits", MethodTypeDesc.of(CD_int, CD_float))
                        .i2l();
            } else if (type != long.class) {
                code.i2l();
            }
        }
    }
}

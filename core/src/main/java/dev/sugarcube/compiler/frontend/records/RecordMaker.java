package dev.sugarcube.compiler.frontend.records;

import static java.lang.invoke.MethodType.methodType;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.classfile.Bytecode;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Jvmti;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a record again from the values that its fields had. Its constructor has already run on them, and a second run could
 * change or reject them, unless all that it does is assign them. No public API of the JDK leaves it out, so this then opens the
 * JDK's own {@code Unsafe}. Where the JVM denies the native access for that, it calls the constructor and checks the result.
 */
public final class RecordMaker {
    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

    /** More doubles than this are too many for the handle of a constructor. */
    private static final int MAX_ARGUMENTS = 126;

    private static final ClassValue<MethodHandle> MAKERS = new ClassValue<>() {
        @Override
        protected MethodHandle computeValue(Class<?> type) {
            List<Field> fields = fieldsOf(type).stream().map(Linker::open).toList();
            try {
                return onlyAssigns(type, fields)
                        ? LOOKUP.unreflectConstructor(constructorOf(type, fields))
                                .asType(typeOf(fields).erase())
                        : withoutConstructor(type, fields);
            } catch (ReflectiveOperationException _) {
                return byConstructor(type, fields);
            }
        }
    };

    private RecordMaker() {}

    /** A record's in the order of its components. An object of another class can be made only with native access. */
    public static List<Field> fieldsOf(Class<?> type) {
        return type.isRecord()
                ? Arrays.stream(type.getRecordComponents())
                        .map(component -> Linker.field(type, component.getName()))
                        .toList()
                : Linker.instanceFields(type);
    }

    /** Takes the values of {@link #fieldsOf}. Its type has {@code Object} for every reference. */
    public static MethodHandle of(Class<?> type) {
        return MAKERS.get(type);
    }

    private static MethodType typeOf(List<Field> fields) {
        return methodType(Object.class, fields.stream().map(Field::getType).toArray(Class<?>[]::new));
    }

    private static Constructor<?> constructorOf(Class<?> type, List<Field> fields) throws NoSuchMethodException {
        return Linker.open(type.getDeclaredConstructor(typeOf(fields).parameterArray()));
    }

    /** Whether it is a record whose constructor stores each argument in its field, and does nothing else. */
    private static boolean onlyAssigns(Class<?> type, List<Field> fields) {
        String descriptor = typeOf(fields).changeReturnType(void.class).descriptorString();
        try {
            JavaMethod constructor = type.isRecord() && fields.size() <= MAX_ARGUMENTS
                    ? Linker.declared(type, ConstantDescs.INIT_NAME, descriptor)
                    : null;
            // The call of Record's constructor takes two instructions, each assignment three, and the return one.
            if (constructor == null || constructor.bytecode().size() != 3 * fields.size() + 3) {
                return false;
            }
            Bytecode code = constructor.bytecode();
            return IntStream.range(0, fields.size())
                    .allMatch(i -> code.get(3 * i + 3) instanceof LoadInstruction argument
                            && argument.slot() == constructor.slotOf(i + 1)
                            && code.get(3 * i + 4) instanceof FieldInstruction store
                            && store.opcode() == Opcode.PUTFIELD
                            && store.name().equalsString(fields.get(i).getName()));
        } catch (Refusal _) {
            return false;
        }
    }

    private static MethodHandle withoutConstructor(Class<?> type, List<Field> fields)
            throws ReflectiveOperationException {
        Object unsafe = unsafe("getUnsafe").invoke(null);
        MethodHandle allocate = MethodHandles.insertArguments(
                LOOKUP.unreflect(unsafe("allocateInstance", Class.class)), 0, unsafe, type);
        Method offsetOf = unsafe("objectFieldOffset", Field.class);
        MethodType erased = typeOf(fields).erase();
        List<MethodHandle> setters = new ArrayList<>();
        for (Field field : fields) {
            Class<?> held = erased.parameterType(setters.size());
            String name = held.isPrimitive() ? held.getName() : "reference";
            Method put = unsafe(
                    "put" + name.substring(0, 1).toUpperCase(Locale.ROOT) + name.substring(1),
                    Object.class,
                    long.class,
                    held);
            setters.add(MethodHandles.insertArguments(
                    LOOKUP.unreflect(put).bindTo(unsafe), 1, offsetOf.invoke(unsafe, field)));
        }
        HandleClass generated = new HandleClass();
        MethodHandles.Lookup made = generated.define(
                LOOKUP,
                members -> members.withMethodBody(
                        "make",
                        erased.describeConstable().orElseThrow(),
                        ClassFile.ACC_STATIC,
                        code -> emitMaker(generated, code, allocate, setters)));
        // Unsafe checks no types, so the casts of these two steps do.
        return made.findStatic(made.lookupClass(), "make", erased)
                .asType(typeOf(fields))
                .asType(erased);
    }

    private static void emitMaker(
            HandleClass generated, CodeBuilder code, MethodHandle allocate, List<MethodHandle> setters) {
        int record = code.allocateLocal(TypeKind.REFERENCE);
        generated.call(code, allocate, () -> {});
        code.astore(record);
        for (int i = 0; i < setters.size(); i++) {
            TypeKind kind = TypeKind.from(setters.get(i).type().lastParameterType());
            int slot = code.parameterSlot(i);
            generated.call(code, setters.get(i), () -> code.aload(record).loadLocal(kind, slot));
        }
        // What a constructor does for final fields.
        code.invokestatic(ClassDesc.of(VarHandle.class.getName()), "storeStoreFence", ConstantDescs.MTD_void);
        code.aload(record).areturn();
    }

    private static Method unsafe(String name, Class<?>... parameters) throws ReflectiveOperationException {
        Method method = Class.forName("jdk.internal.misc.Unsafe").getMethod(name, parameters);
        if (!Jvmti.open(method)) {
            throw new IllegalAccessException("The JVM denies native access");
        }
        return method;
    }

    /** The way for a JVM without native access. */
    static MethodHandle byConstructor(Class<?> type, List<Field> fields) {
        try {
            Constructor<?> constructor = constructorOf(type, fields);
            MethodHandle construct = LOOKUP.findStatic(
                    RecordMaker.class,
                    "construct",
                    methodType(Object.class, Constructor.class, List.class, Object[].class));
            return MethodHandles.insertArguments(construct, 0, constructor, fields)
                    .asCollector(Object[].class, fields.size())
                    .asType(typeOf(fields).erase());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("A record has a canonical constructor", e);
        }
    }

    @SuppressWarnings("UnusedMethod") // Called through a handle.
    private static Object construct(Constructor<?> constructor, List<Field> fields, Object[] values)
            throws ReflectiveOperationException {
        Object record;
        try {
            record = constructor.newInstance(values);
        } catch (InvocationTargetException e) {
            throw needsNativeAccess(constructor, "rejects " + Arrays.toString(values), e.getCause());
        }
        for (int i = 0; i < values.length; i++) {
            Object kept = read(fields.get(i), record);
            if (fields.get(i).getType().isPrimitive() ? !Objects.equals(kept, values[i]) : kept != values[i]) {
                throw needsNativeAccess(constructor, "changes " + fields.get(i).getName(), null);
            }
        }
        return record;
    }

    private static SugarcubeException needsNativeAccess(
            Constructor<?> constructor, String trouble, @Nullable Throwable cause) {
        return new SugarcubeException(
                "Without native access, a stored "
                        + constructor.getDeclaringClass().getSimpleName()
                        + " can only be read through its constructor, which "
                        + trouble + ".\nFix: " + Refusal.fixForNativeAccess(),
                cause);
    }

    static @Nullable Object read(Field field, Object record) {
        try {
            return field.get(record);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field was opened", e);
        }
    }
}

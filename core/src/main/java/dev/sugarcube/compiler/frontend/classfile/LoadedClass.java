package dev.sugarcube.compiler.frontend.classfile;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.classfile.BootstrapMethodEntry;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.LoadableConstantEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Jvmti} tells of a class. It does not tell of exception handlers, of the arguments of bootstrap methods, or of
 * the annotations and names of variables.
 *
 * @param pool the constant pool, as a class file has it
 * @param redefinitions the class's {@link Jvmti#redefinitions} at the time
 */
@SuppressWarnings("ArrayRecordComponent") // These are never compared.
record LoadedClass(
        int poolCount,
        byte[] pool,
        List<Method> methods,
        @Nullable String sourceFile,
        int redefinitions) {
    /** Where a class file's pool starts, after its count. */
    private static final int POOL_OFFSET = 10;

    record Method(long id, String name, String descriptor, int flags, byte[] code) {}

    record Line(int offset, int number) {}

    /** Reads the JVM's modified UTF-8, which for nearly all names is ASCII. */
    static String decode(byte[] text) {
        for (byte unit : text) {
            if (unit < 0) {
                var counted = ByteBuffer.allocate(text.length + 2)
                        .putShort((short) text.length)
                        .put(text);
                try {
                    return new DataInputStream(new ByteArrayInputStream(counted.array())).readUTF();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }
        return new String(text, StandardCharsets.ISO_8859_1);
    }

    /** Whether a class file has this very constant pool. */
    boolean hasPoolOf(byte[] file) {
        int end = POOL_OFFSET + pool.length;
        return file.length >= end
                && ByteBuffer.wrap(file).getChar(POOL_OFFSET - 2) == poolCount
                && Arrays.equals(pool, 0, pool.length, file, POOL_OFFSET, end);
    }

    /**
     * A class file with the methods, which is good only for reading their code. The class-file API cannot write one, since
     * it would have to look up the bootstrap methods.
     *
     * @param bootstraps the first of the class's bootstrap methods, from a pool that this one starts with
     */
    byte[] toClassFile(Jvmti jvmti, List<BootstrapMethodEntry> bootstraps) {
        List<String> names = new ArrayList<>(List.of("Code", "LineNumberTable", "BootstrapMethods"));
        methods.forEach(method -> names.addAll(List.of(method.name(), method.descriptor())));
        if (poolCount + names.size() > Character.MAX_VALUE) {
            throw new IllegalArgumentException("its constant pool is full");
        }
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            out.writeInt(ClassFile.MAGIC_NUMBER);
            // In later versions the reader takes the targets of jumps from stack maps.
            out.writeInt(ClassFile.JAVA_5_VERSION);
            out.writeShort(poolCount + names.size());
            out.write(pool);
            for (String name : names) {
                out.writeByte(PoolEntry.TAG_UTF8);
                out.writeUTF(name);
            }
            // The flags, the class, its superclass, and the counts of interfaces and fields.
            out.write(new byte[10]);
            out.writeShort(methods.size());
            for (int i = 0; i < methods.size(); i++) {
                out.writeShort(methods.get(i).flags());
                out.writeShort(poolCount + 3 + 2 * i);
                out.writeShort(poolCount + 4 + 2 * i);
                writeCode(out, jvmti, methods.get(i));
            }
            writeBootstraps(out, bootstraps);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private void writeCode(DataOutputStream out, Jvmti jvmti, Method method) throws IOException {
        if (method.code().length == 0) {
            out.writeShort(0);
            return;
        }
        List<Line> lines = jvmti.lines(method);
        int tableBytes = 2 + 4 * lines.size();
        writeOnlyAttribute(out, poolCount, 18 + method.code().length + tableBytes);
        out.writeShort(0); // The depth of the stack.
        out.writeShort(jvmti.maxLocals(method));
        out.writeInt(method.code().length);
        out.write(method.code());
        out.writeShort(0); // The handlers.
        writeOnlyAttribute(out, poolCount + 1, tableBytes);
        out.writeShort(lines.size());
        for (Line line : lines) {
            out.writeShort(line.offset());
            out.writeShort(line.number());
        }
    }

    private void writeBootstraps(DataOutputStream out, List<BootstrapMethodEntry> bootstraps) throws IOException {
        int length = 2
                + bootstraps.stream()
                        .mapToInt(entry -> 4 + 2 * entry.arguments().size())
                        .sum();
        writeOnlyAttribute(out, poolCount + 2, length);
        out.writeShort(bootstraps.size());
        for (BootstrapMethodEntry entry : bootstraps) {
            out.writeShort(entry.bootstrapMethod().index());
            out.writeShort(entry.arguments().size());
            for (LoadableConstantEntry argument : entry.arguments()) {
                out.writeShort(argument.index());
            }
        }
    }

    private static void writeOnlyAttribute(DataOutputStream out, int name, int length) throws IOException {
        out.writeShort(1);
        out.writeShort(name);
        out.writeInt(length);
    }
}

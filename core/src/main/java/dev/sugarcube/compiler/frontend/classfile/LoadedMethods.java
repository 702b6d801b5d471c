package dev.sugarcube.compiler.frontend.classfile;

import java.io.UncheckedIOException;
import java.lang.classfile.BootstrapMethodEntry;
import java.lang.classfile.ClassModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.constantpool.ConstantPool;
import java.lang.classfile.constantpool.DynamicConstantPoolEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the code that the JVM runs for each method of a class. A class file tells more than a {@link LoadedClass}, so its
 * version is used wherever the two are equivalent.
 */
final class LoadedMethods {
    private final Class<?> type;
    private final LoadedClass loaded;
    private final Map<String, MethodModel> inFile;
    private final boolean extendsFilesPool;
    private final ClassModel running;

    /** No set, because an entry's hash code depends on its pool. */
    private final List<Object> constants = new ArrayList<>();

    private LoadedMethods(Class<?> type, Jvmti jvmti, LoadedClass loaded, @Nullable ClassModel file) {
        this.type = type;
        this.loaded = loaded;
        this.inFile = file == null ? Map.of() : bySignature(file);
        ClassModel bare = ClassFiles.parse(loaded.toClassFile(jvmti, List.of()));
        this.extendsFilesPool = file != null && PoolEntries.startsWith(bare.constantPool(), file.constantPool());
        this.running = file != null && extendsFilesPool
                ? ClassFiles.parse(loaded.toClassFile(jvmti, bootstrapsOf(file.constantPool())))
                : bare;
        bare.constantPool().forEach(entry -> constants.add(PoolEntries.meaning(entry)));
    }

    static List<JavaMethod> of(Class<?> type, Jvmti jvmti, LoadedClass loaded) {
        try {
            return withFile(type, jvmti, loaded);
        } catch (UncheckedIOException | IllegalArgumentException _) {
            // A build may be halfway through the file, or have written over an open jar.
            return new LoadedMethods(type, jvmti, loaded, null).reconcile();
        }
    }

    private static List<JavaMethod> withFile(Class<?> type, Jvmti jvmti, LoadedClass loaded) {
        byte[] served = ClassFiles.served(type);
        if (served != null && loaded.hasPoolOf(served)) {
            ClassModel file = ClassFiles.parse(served);
            if (hasSameCode(loaded, bySignature(file))) {
                return JavaMethod.allOf(type, file);
            }
        }
        return new LoadedMethods(type, jvmti, loaded, ClassFiles.likeliest(type)).reconcile();
    }

    private static Map<String, MethodModel> bySignature(ClassModel file) {
        Map<String, MethodModel> methods = new HashMap<>();
        for (MethodModel method : file.methods()) {
            methods.put(JavaMethod.signatureOf(method), method);
        }
        return methods;
    }

    private static boolean hasSameCode(LoadedClass loaded, Map<String, MethodModel> inFile) {
        for (LoadedClass.Method method : loaded.methods()) {
            MethodModel written = inFile.get(method.name() + method.descriptor());
            if (written == null
                    || written.flags().flagsMask() != method.flags()
                    || (written.code().orElse(null) instanceof CodeAttribute code
                            && !Arrays.equals(code.codeArray(), method.code()))) {
                return false;
            }
        }
        return loaded.methods().size() == inFile.size();
    }

    private static List<BootstrapMethodEntry> bootstrapsOf(ConstantPool pool) {
        return IntStream.range(0, pool.bootstrapMethodCount())
                .mapToObj(pool::bootstrapMethodEntry)
                .toList();
    }

    private List<JavaMethod> reconcile() {
        List<JavaMethod> methods = new ArrayList<>();
        for (MethodModel model : running.methods()) {
            JavaMethod method = new JavaMethod(type, model, loaded.sourceFile(), false);
            MethodModel written = inFile.get(JavaMethod.signatureOf(model));
            if (written != null
                    && written.flags().flagsMask() == model.flags().flagsMask()
                    && model.code().isPresent()) {
                JavaMethod fromFile = new JavaMethod(type, written, loaded.sourceFile(), true);
                Bytecode code = new Bytecode(method, model);
                // JaCoCo changes no call site, but gives those of ECJ copies of their bootstrap methods.
                boolean keepsSites = extendsFilesPool && code.hadProbes();
                if (CodeEquivalence.holds(
                        fromFile.bytecode(), code, method.parameterSlots(), (a, b) -> keepsSites || linkAlike(a, b))) {
                    method = fromFile;
                }
            }
            methods.add(method);
        }
        return methods;
    }

    /**
     * Tools add to a class's bootstrap methods as they do to its pool. A hot swap renumbers both, and takes its code from
     * the file, so there it is enough that the JVM knows all that the file names.
     */
    private boolean linkAlike(DynamicConstantPoolEntry written, DynamicConstantPoolEntry run) {
        return extendsFilesPool
                ? written.bootstrapMethodIndex() == run.bootstrapMethodIndex()
                : loaded.redefinitions() > 0 && isKnown(written);
    }

    private boolean isKnown(PoolEntry entry) {
        return constants.contains(PoolEntries.meaning(entry))
                && (!(entry instanceof DynamicConstantPoolEntry dynamic)
                        || (isKnown(dynamic.bootstrap().bootstrapMethod())
                                && dynamic.bootstrap().arguments().stream().allMatch(this::isKnown)));
    }
}

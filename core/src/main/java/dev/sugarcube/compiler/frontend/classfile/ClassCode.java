package dev.sugarcube.compiler.frontend.classfile;

import dev.sugarcube.Comptime;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassModel;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The methods of a class as the JVM runs them, until an agent, a debugger or JShell redefines it. */
public final class ClassCode {
    /** The redefinition count of the JDK's classes. Their redefinitions are ignored, as the JVM's intrinsics ignore them. */
    private static final int FIXED = -1;

    /** The redefinition count where JVMTI is not available. */
    private static final int UNVERIFIED = -2;

    private static final ClassValue<ClassCode> KNOWN = new ClassValue<>() {
        @Override
        protected ClassCode computeValue(Class<?> type) {
            try {
                return read(type);
            } catch (UncheckedIOException | IllegalArgumentException e) {
                throw ClassFiles.unreadable(type, String.valueOf(e.getMessage()));
            }
        }
    };

    private final Class<?> type;
    private final Map<String, JavaMethod> methods = new HashMap<>();
    private final int redefinitions;

    /** For an unverified class of JShell's, whose loader serves another file once a method is entered again. */
    private final byte @Nullable [] snippet;

    private volatile @Nullable Boolean mentionsComptime;

    private ClassCode(Class<?> type, List<JavaMethod> methods, int redefinitions, byte @Nullable [] snippet) {
        this.type = type;
        this.redefinitions = redefinitions;
        this.snippet = snippet;
        for (JavaMethod method : methods) {
            method.belongTo(this);
            this.methods.put(method.signature(), method);
        }
    }

    static ClassCode of(Class<?> type) {
        ClassCode code = KNOWN.get(type);
        if (code.isCurrent()) {
            return code;
        }
        KNOWN.remove(type);
        return KNOWN.get(type);
    }

    private static ClassCode read(Class<?> type) {
        if (type.isHidden() || type.isArray()) {
            return new ClassCode(type, List.of(), FIXED, null);
        }
        if (Libraries.isJdk(type.getName())) {
            ClassModel file = ClassFiles.parse(ClassFiles.require(type, ClassFiles.served(type)));
            return new ClassCode(type, JavaMethod.allOf(type, file), FIXED, null);
        }
        Jvmti jvmti = Jvmti.get();
        if (jvmti != null) {
            LoadedClass loaded = jvmti.read(type);
            return new ClassCode(type, LoadedMethods.of(type, jvmti, loaded), loaded.redefinitions(), null);
        }
        byte[] snippet = type.getName().startsWith("REPL.$JShell$") ? ClassFiles.served(type) : null;
        return new ClassCode(type, JavaMethod.allOf(type, ClassFiles.credible(type)), UNVERIFIED, snippet);
    }

    /** Whether {@link #isCurrent} is always true. */
    public boolean isFixed() {
        return redefinitions == FIXED;
    }

    /** Each launch asks this of the classes that its kernel was compiled from. */
    public boolean isCurrent() {
        return switch (redefinitions) {
            case FIXED -> true;
            case UNVERIFIED -> snippet == null || Arrays.equals(snippet, ClassFiles.served(type));
            default -> Jvmti.redefinitions(type) == redefinitions;
        };
    }

    Collection<JavaMethod> methods() {
        return methods.values();
    }

    @Nullable
    JavaMethod method(String name, String descriptor) {
        return methods.get(name + descriptor);
    }

    /** Spares most classes a search of all their code for the annotation. */
    boolean mentionsComptime() {
        Boolean known = mentionsComptime;
        if (known == null) {
            known = methods().stream()
                    .filter(JavaMethod::isFromFile)
                    .limit(1)
                    .anyMatch(method -> method.classMentions(Comptime.class));
            mentionsComptime = known;
        }
        return known;
    }
}

package dev.sugarcube.testing;

import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Describes a package's API as lines of text, and checks that every line of the last release, in {@code
 * api/<package>.txt}, is still among them. {@code -Dsugarcube.test.releaseApi=true} then records the present lines.
 */
public final class ApiBaseline {
    private ApiBaseline() {}

    /** Checks the package of the given class. */
    public static void assertKept(Class<?> member) throws IOException {
        Path baseline = Path.of("../api", member.getPackageName() + ".txt");
        Set<String> present = describePackageOf(member);
        boolean releases = Boolean.getBoolean("sugarcube.test.releaseApi");
        if (!releases || Files.exists(baseline)) {
            assertThat(Files.readAllLines(baseline).stream().filter(line -> !present.contains(line)))
                    .as("what %s promises to users, and is gone or has changed", baseline)
                    .isEmpty();
        }
        if (releases) {
            Files.writeString(baseline, String.join("\n", present) + "\n");
        }
    }

    /** One line for each fact about a type that a program may rely on, so that an addition changes no line. */
    public static Stream<String> describe(Class<?> type) {
        if (!isVisible(type)) {
            return Stream.of();
        }
        Stream<String> members = Stream.<Member[]>of(
                        type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
                .flatMap(Stream::of)
                .filter(member -> isVisible(member.getModifiers()))
                .map(ApiBaseline::signature);
        Stream<String> facts = Stream.of(
                        Stream.of(type.toGenericString().replaceAll("\\b(abstract|final|sealed|static) ", "")),
                        supertypes(type).filter(ApiBaseline::isVisible).map(parent -> "is a " + parent.getName()),
                        isExtensible(type)
                                ? Stream.of("subclasses implement " + abstractMethods(type))
                                : Stream.<String>of(),
                        members)
                .flatMap(lines -> lines);
        return facts.map(fact -> (type.getName() + ": " + fact.replace(type.getName() + ".", ""))
                .replace("public ", "")
                .replaceAll("\\b(java\\.lang|dev\\.sugarcube(\\.kernels|\\.spark)?)\\.(?=[A-Z])", ""));
    }

    private static Set<String> describePackageOf(Class<?> member) throws IOException {
        Path location = Path.of(ClassPath.of(member));
        String prefix = member.getPackageName() + ".";
        try (FileSystem jar = Files.isDirectory(location) ? null : FileSystems.newFileSystem(location);
                Stream<Path> files =
                        Files.list((jar == null ? location : jar.getPath("/")).resolve(prefix.replace('.', '/')))) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".class"))
                    .map(name -> Class.forName(member.getModule(), prefix + name.replace(".class", "")))
                    .flatMap(ApiBaseline::describe)
                    .collect(toCollection(TreeSet::new));
        }
    }

    /** Leaves out the modifiers that make no difference to a caller. */
    private static String signature(Member member) {
        return member instanceof Field field
                ? field.toGenericString()
                : ((Executable) member)
                        .toGenericString()
                        .replaceAll("\\b(abstract|default|final|native|synchronized) ", "");
    }

    private static Stream<Class<?>> supertypes(Class<?> type) {
        return Stream.concat(Stream.<Class<?>>of(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .filter(parent -> parent != null && parent != Object.class)
                .flatMap(parent -> Stream.concat(Stream.of(parent), supertypes(parent)));
    }

    private static boolean isExtensible(Class<?> type) {
        return !type.isSealed() && !Modifier.isFinal(type.getModifiers());
    }

    /** They share one line, since a further one breaks every subclass. */
    private static List<String> abstractMethods(Class<?> type) {
        return Stream.of(type.getMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()) && method.getDefaultValue() == null)
                .map(Method::getName)
                .sorted()
                .toList();
    }

    private static boolean isVisible(Class<?> type) {
        return isVisible(type.getModifiers()) && (!type.isMemberClass() || isVisible(type.getEnclosingClass()));
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }
}

package dev.sugarcube.compiler.frontend.intrinsics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.HalfArray;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.intrinsics.IntrinsicTable.Entry;
import dev.sugarcube.compiler.frontend.intrinsics.IntrinsicTable.Role;
import dev.sugarcube.routines.jdk.ListView;
import dev.sugarcube.routines.tiles.common.TileHardware;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The table names methods by strings, which the Java compiler does not check. */
class IntrinsicTableTest {
    /** For the sections that reach beyond the methods that their class declares, further classes to try. */
    private static final Map<Class<?>, List<Class<?>>> EXAMPLES = Map.of(
            Enum.class,
            List.of(Thread.State.class),
            DeviceArray.class,
            List.of(HalfArray.class),
            List.class,
            List.of(Iterable.class, Collection.class),
            Buffer.class,
            List.of(ByteBuffer.class),
            ListView.class,
            List.of(List.class));

    /** Kotlin's library is not on the class path. The Kotlin project of the installation test runs that entry. */
    private static List<Entry> entries() {
        return IntrinsicTable.all().stream()
                .filter(entry -> !entry.section().className().startsWith("kotlin."))
                .toList();
    }

    /** The methods for which a lookup finds the entry, and no earlier one. */
    private static List<JavaMethod> methodsReaching(Entry entry) throws ClassNotFoundException {
        Role role = entry.section().role();
        Class<?> named = Class.forName(entry.section().className());
        List<Class<?>> owners = new ArrayList<>(List.of(named));
        owners.addAll(EXAMPLES.getOrDefault(named, List.of()));
        List<JavaMethod> reaching = new ArrayList<>();
        for (Class<?> owner : owners) {
            for (JavaMethod method : Linker.methodsOf(owner)) {
                Entry found = role.find(role == Role.OWNER ? owner : named, method);
                if (found != null
                        && found.section().equals(entry.section())
                        && found.pattern().equals(entry.pattern())) {
                    reaching.add(method);
                }
            }
        }
        return reaching;
    }

    @Test
    void everyEntryIsReachedByARealMethod() throws ClassNotFoundException {
        List<String> unreached = new ArrayList<>();
        for (Entry entry : entries()) {
            if (methodsReaching(entry).isEmpty()) {
                unreached.add(entry.section().className() + "." + entry.pattern());
            }
        }

        assertThat(entries()).hasSizeGreaterThan(100);
        assertThat(unreached).isEmpty();
    }

    @Test
    void everySubstitutedMethodHasItsSubstitute() throws ClassNotFoundException {
        for (Entry entry : entries()) {
            if (entry.intrinsic() instanceof Substitution) {
                for (JavaMethod method : methodsReaching(entry)) {
                    assertThat(Substitution.find(method.name(), method).is(Modifier.STATIC))
                            .as("the substitute for %s is static", method)
                            .isTrue();
                }
            }
        }
    }

    @Test
    void aSubstituteServesOnlyItsOwnPrimitiveTypes() {
        JavaMethod ofInt = Linker.resolve(Integer.class, "reverse", "(I)I");

        assertThatThrownBy(() -> Substitution.find("reverse", ofInt)).hasMessageContaining("no reverse[INT]");
    }

    @Test
    void everyOperationOfTheTileHardwareHasAnEntry() {
        assertThat(Linker.methodsOf(TileHardware.class))
                .filteredOn(method -> !method.is(Modifier.PRIVATE))
                .isNotEmpty()
                .allMatch(method -> IntrinsicTable.forMethod(method) != null);
    }

    @Test
    void aPatternTellsOverloadsApart() {
        assertThat(signaturesWithIntrinsics(Objects.class)).containsExactly("checkIndex(II)I");
        assertThat(signaturesWithIntrinsics(Arrays.class))
                .contains("copyOf([FI)[F", "copyOfRange([JII)[J")
                .noneMatch(signature -> signature.contains("Class"));
    }

    private static Stream<String> signaturesWithIntrinsics(Class<?> owner) {
        return Linker.methodsOf(owner).stream()
                .filter(method -> IntrinsicTable.forMethod(method) != null)
                .map(JavaMethod::signature);
    }
}

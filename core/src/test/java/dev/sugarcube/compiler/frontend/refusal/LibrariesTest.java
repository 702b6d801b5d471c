package dev.sugarcube.compiler.frontend.refusal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.compiler.ir.source.Site;
import java.lang.reflect.Modifier;
import org.junit.jupiter.api.Test;

class LibrariesTest {
    /** The outermost class comes first. */
    private static Site calls(String... classNames) {
        Site site = null;
        for (String className : classNames) {
            site = new Site(new StackTraceElement(className, "run", null, -1), site);
        }
        return site;
    }

    @Test
    void theHostApiIsNamedByItsPublicClasses() throws ClassNotFoundException {
        for (String name : Libraries.HOST_API) {
            assertThat(Class.forName(name).getModifiers()).as(name).matches(Modifier::isPublic);
        }
    }

    @Test
    void allThatTheHostApiCallsIsLibraryCode() {
        assertThat(Libraries.entryTo(calls("demo.Main", "dev.sugarcube.Launcher", "any.Runtime", "java.lang.Thread")))
                .isEqualTo(calls("demo.Main", "dev.sugarcube.Launcher"));
    }

    @Test
    void theUsersCallbackFromTheJdkIsTheUsersCode() {
        assertThat(Libraries.entryTo(calls("demo.Main", "java.util.Optional", "demo.Main")))
                .isNull();
        assertThat(Libraries.entryTo(calls("demo.Main", "java.util.Optional", "demo.Main", "java.util.Random")))
                .isEqualTo(calls("demo.Main", "java.util.Optional", "demo.Main", "java.util.Random"));
    }
}

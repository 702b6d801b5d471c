package dev.sugarcube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.testing.ApiBaseline;
import dev.sugarcube.testing.Toolchain;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiTest {
    private static final String RELEASED = """
            public class Api implements Cloneable {
                public long limit = 1;
                public int size() { return 0; }
                public java.util.List<String> names() { return null; }
                int internal() { return 0; }
            }
            """;

    @Test
    void whatWasReleasedStillLinksAndCompiles() throws Exception {
        ApiBaseline.assertKept(Device.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            size()       | length()                | size()
            public int   | public long             | size()
            public int   | int                     | size()
            public class | public final class      | subclasses
            <String>     | <Integer>               | names()
            size()       | size() throws Exception | size()
            long limit   | final long limit        | limit
            Cloneable    | java.io.Serializable    | Cloneable
            """)
    void aBreakIsFound(String old, String changed, String named) throws Exception {
        assertThat(breaks(RELEASED, RELEASED.replace(old, changed)))
                .singleElement()
                .asString()
                .contains(named);
    }

    @Test
    void anAdditionAndAnInternalChangeAreNoBreaks() throws Exception {
        assertThat(breaks(RELEASED, RELEASED.replace("int internal()", "public int more()")))
                .isEmpty();
    }

    @Test
    void onlyASealedTypeMayGainAnAbstractMethod() throws Exception {
        String open = "public interface Api { enum Only implements Api { ONE; public void more() {} } }";
        String sealed = open.replace("interface", "sealed interface");

        assertThat(breaks(sealed, sealed.replace("enum", "void more(); enum"))).isEmpty();
        assertThat(breaks(open, open.replace("enum", "void more(); enum"))).hasSize(1);
        assertThat(breaks(open, sealed)).hasSize(1);
    }

    private static List<String> breaks(String released, String present) throws Exception {
        List<String> kept = describe(present);
        return describe(released).stream().filter(line -> !kept.contains(line)).toList();
    }

    private static List<String> describe(String source) throws Exception {
        return ApiBaseline.describe(Toolchain.USUAL.build(Map.of("Api", source)).loadClass("Api"))
                .toList();
    }
}

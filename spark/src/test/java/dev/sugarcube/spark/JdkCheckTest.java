package dev.sugarcube.spark;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.SugarcubeException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JdkCheckTest {
    private static void check(String version, String collector) {
        JdkCheck.check("executor", Runtime.Version.parse(version), List.of(collector));
    }

    @ParameterizedTest
    @ValueSource(strings = {"25+36", "25.0.1+8-LTS", "25.0.2-internal"})
    void refusesG1BeforeItsFix(String version) {
        assertThatThrownBy(() -> check(version, "G1 Young Generation"))
                .isInstanceOf(SugarcubeException.class)
                .hasMessage("""
                        Spark's executor runs on JDK %s, whose G1 collector can corrupt the data that Spark compresses \
                        (JDK-8377811).
                        Fix: use JDK 25.0.3 or later, or add -XX:+UseParallelGC to spark.executor.extraJavaOptions.""", version);
    }

    @ParameterizedTest
    @CsvSource({
        "25.0.3+9-LTS, G1 Young Generation",
        "25.0.3-internal, G1 Young Generation",
        "25.0.10+7, G1 Young Generation",
        "25.0.2+10, PS Scavenge"
    })
    void acceptsLaterUpdatesAndOtherCollectors(String version, String collector) {
        assertThatCode(() -> check(version, collector)).doesNotThrowAnyException();
    }
}

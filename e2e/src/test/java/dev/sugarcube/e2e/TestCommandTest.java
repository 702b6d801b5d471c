package dev.sugarcube.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** How {@code ./sugarcube test} provides its tools, told by stand-ins for micromamba and Maven. */
@Execution(ExecutionMode.CONCURRENT)
class TestCommandTest {
    static final String INSTALL = """
            mkdir -p "$4" && cd "$4" && mkdir -p bin lib share/vulkan/icd.d share/vulkan/explicit_layer.d
            cp "$0" bin/spirv-val && cp "$0" bin/ptxas
            touch lib/libvulkan.so.1 share/vulkan/icd.d/lvp_icd.json
            touch share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json
            """;

    private Checkout checkout;

    @BeforeEach
    void checkOut(@TempDir Path folder) throws Exception {
        checkout = new Checkout(folder);
        checkout.install("mvn", "env");
    }

    @Test
    void installsTheToolsOnceAndAddsThemToTheMachinesOwn() throws Exception {
        checkout.install("micromamba", INSTALL);
        Path prefix = checkout.file(".tools/test");

        checkout.script().run("test").assertSuccess();
        List<String> ofPlainRun = checkout.callsOf("micromamba");
        checkout.script().run("test", "--thorough").assertSuccess();
        var again = checkout.script()
                .with("CI", "true")
                .run("test", "--thorough", "-Dtest=Some")
                .assertSuccess();

        assertThat(again.err()).isEmpty();
        assertThat(ofPlainRun)
                .singleElement()
                .asString()
                .contains("--override-channels --channel conda-forge mesa-lavapipe");
        assertThat(checkout.callsOf("micromamba")).hasSize(2).last().asString().contains("llama.cpp");
        assertThat(checkout.callsOf("mvn").getLast())
                .endsWith("verify -Dsugarcube.test.thorough=true -Dtest=Some")
                .doesNotContain("quick");
        assertThat(again.out().lines())
                .contains(
                        "SUGARCUBE_TEST_TOOLS=" + prefix,
                        "VK_ADD_DRIVER_FILES=" + prefix.resolve("share/vulkan/icd.d/lvp_icd.json"))
                .noneMatch(variable -> variable.startsWith("VK_DRIVER_FILES="));
    }

    @Test
    void anInterruptedInstallDoesNotCount() throws Exception {
        checkout.install("micromamba", INSTALL + "exit 130");
        assertThat(checkout.script().with("CI", "true").run("test").status()).isEqualTo(1);

        checkout.install("micromamba", INSTALL);
        checkout.script().with("CI", "true").run("test").assertSuccess();

        assertThat(checkout.callsOf("micromamba")).hasSize(2);
    }

    @Test
    void aChangedPackageListInstallsAgain() throws Exception {
        checkout.install("micromamba", INSTALL);
        checkout.script().run("test").assertSuccess();
        String script = Files.readString(checkout.file("scripts/test-tools.sh"));
        checkout.write("scripts/test-tools.sh", script.replace("TEST_PACKAGES=(", "TEST_PACKAGES=(another "));

        checkout.script().run("test").assertSuccess();

        assertThat(checkout.callsOf("micromamba")).hasSize(2).last().asString().contains("another");
    }

    @Test
    void withoutMicromambaItUsesTheSystemsToolsAndNamesTheRest() throws Exception {
        checkout.write("share/vulkan/icd.d/lvp_icd.x86_64.json", "");

        var result = checkout.script().run("test").assertSuccess();

        assertThat(result.err())
                .contains("skipped", "spirv-val", "spirv-tools", "ptxas", "micromamba")
                .doesNotContain("lavapipe");
        assertThat(checkout.callsOf("mvn")).hasSize(1);
    }

    @Test
    void inCiAMissingToolIsAFailure() throws Exception {
        var result = checkout.script().with("CI", "true").run("test");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("spirv-val", "with CI=true no test may be skipped");
        assertThat(checkout.callsOf("mvn")).isEmpty();
    }

    @Test
    void failsWhenMavenDoes() throws Exception {
        checkout.install("mvn", "exit 7");

        assertThat(checkout.script().run("test").status()).isEqualTo(7);
    }
}

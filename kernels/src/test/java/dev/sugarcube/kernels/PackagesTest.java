package dev.sugarcube.kernels;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PackagesTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importUrl(Reduce.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.sugarcube.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    /** Tests run on the class path, where a package that is closed to the compiler would go unnoticed. */
    @Test
    void everyPackageIsOpenToTheCompiler() throws IOException {
        String module = Files.readString(Path.of("src/main/java/module-info.java"));
        assertThat(PRODUCT.stream().map(type -> type.getPackageName()).distinct())
                .isNotEmpty()
                .filteredOn(name -> !module.contains("opens " + name + " to"))
                .as("packages that module-info.java must open to dev.sugarcube")
                .isEmpty();
    }
}

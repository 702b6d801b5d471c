package dev.sugarcube.bench;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** Core's {@code ArchitectureTest} checks the sizes of this module's packages. */
class BenchArchitectureTest {
    @Test
    void thePackagesFormNoCycle() {
        JavaClasses product = new ClassFileImporter()
                .withImportOption(location -> !location.contains("/test-classes/"))
                .importPackages("dev.sugarcube.bench");

        slices().matching("dev.sugarcube.(**)").should().beFreeOfCycles().check(product);
    }
}

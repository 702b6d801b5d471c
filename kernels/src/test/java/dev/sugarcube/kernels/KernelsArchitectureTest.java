package dev.sugarcube.kernels;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** Core's {@code ArchitectureTest} checks the sizes of this module's packages. */
class KernelsArchitectureTest {
    @Test
    void thePackagesFormNoCycle() {
        JavaClasses product = new ClassFileImporter()
                .withImportOption(location -> !location.contains("/test-classes/"))
                .importPackages("dev.sugarcube.kernels");

        slices().matching("dev.sugarcube.kernels.(**)")
                .should()
                .beFreeOfCycles()
                .check(product);
    }
}

package dev.sugarcube;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** Dependencies point one way. The API's exceptions and kernel interfaces are everyone's to use. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/"))
            .importPackages("dev.sugarcube");

    @Test
    void eachLayerKnowsOnlyThoseBelowIt() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("ir")
                .definedBy("dev.sugarcube.compiler.ir..")
                .layer("analysis")
                .definedBy("dev.sugarcube.compiler.analysis")
                .layer("frontend")
                .definedBy("dev.sugarcube.compiler.frontend")
                .layer("lower")
                .definedBy("dev.sugarcube.compiler.lower..")
                .layer("emit")
                .definedBy("dev.sugarcube.compiler.emit..")
                .layer("driver")
                .definedBy("dev.sugarcube.driver..")
                .layer("runtime")
                .definedBy("dev.sugarcube.runtime..")
                .whereLayer("runtime")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("driver")
                .mayOnlyBeAccessedByLayers("runtime")
                .whereLayer("emit")
                .mayOnlyBeAccessedByLayers("driver", "runtime")
                .whereLayer("lower")
                .mayOnlyBeAccessedByLayers("emit", "driver", "runtime")
                .whereLayer("frontend")
                .mayOnlyBeAccessedByLayers("lower", "runtime")
                .whereLayer("analysis")
                .mayOnlyBeAccessedByLayers("frontend", "lower", "emit", "runtime")
                .check(PRODUCT);
    }

    @Test
    void theRuntimeKnowsNoConcreteDriverOrTarget() {
        noClasses()
                .that()
                .resideInAPackage("dev.sugarcube.runtime..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.sugarcube.driver.*", "dev.sugarcube.compiler.emit.*")
                .check(PRODUCT);
    }

    @Test
    void onlyTheVulkanDriverKnowsLwjgl() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.sugarcube.driver.vulkan")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.lwjgl..")
                .check(PRODUCT);
    }
}

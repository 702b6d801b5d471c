package dev.sugarcube;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packages below the API are small, and depend on each other in one direction. */
class ArchitectureTest {
    private static final String API = "dev.sugarcube";
    private static final int MAX_FILES = 30;

    /** From the bottom up. A layer includes its subpackages, unless they are listed too. */
    private static final List<String> LAYERS = List.of(
            "headroom",
            "routines.math",
            "routines.values",
            "compiler.ir",
            "compiler.analysis",
            "config",
            "routines",
            "compiler.frontend",
            "compiler.sharing",
            "compiler.lower",
            "compiler.emit",
            "compiler",
            "driver",
            "runtime",
            "devices");

    /** What kernels are written in, with subclasses and nested types: all that the layers may use of the API. */
    private static final List<Class<?>> KERNEL_TYPES = Stream.<List<Class<?>>>of(
                    List.of(SugarcubeException.class),
                    List.of(Comptime.class, RaceFree.class, Specialized.class, Unroll.class),
                    List.of(Kernel1D.class, Kernel2D.class, Kernel3D.class, LongKernel.class, GridKernel.class),
                    List.of(DeviceArray.class, Tensor.class, Layout.class, IntParam.class, FloatParam.class),
                    List.of(RecordArray.class, RecordType.class),
                    List.of(
                            FloatMath.class,
                            ByteMath.class,
                            FloatVec.class,
                            IntVec.class,
                            LongVec.class,
                            DoubleVec.class),
                    List.of(Item.class, Subgroup.class, Reduction.class, Atomics.class),
                    List.of(Tile.class, TiledMatrix.class, TilePipeline.class, TilePosition.class),
                    List.of(Accumulator.class, RowValues.class))
            .flatMap(List::stream)
            .toList();

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/"))
            .importPackages(API);

    @Test
    void thePackagesBelowTheApiFormNoCycle() {
        slices().matching(API + ".(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void eachLayerUsesOnlyThoseBelowIt() {
        assertThat(usesFromBelowTheApi().filter(use -> isBelowTheApi(use.getTargetClass())))
                .isNotEmpty()
                .filteredOn(use -> layerOf(use.getTargetClass()) > layerOf(use.getOriginClass()))
                .extracting(Dependency::getDescription)
                .isEmpty();
    }

    @Test
    void theLayersUseOnlyTheApiTypesThatKernelsAreWrittenIn() {
        assertThat(usesFromBelowTheApi()
                        .filter(use -> use.getTargetClass().getPackageName().equals(API)))
                .isNotEmpty()
                .filteredOn(use -> !isKernelType(use.getTargetClass().getBaseComponentType()))
                .extracting(Dependency::getDescription)
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"core", "kernels", "bench", "cli", "spark"})
    void noPackageButTheApiIsLarge(String module) throws IOException {
        Path sources = Path.of("..", module, "src/main/java");
        try (Stream<Path> files = Files.walk(sources)) {
            Map<Path, Long> sizes = files.filter(Files::isRegularFile).collect(groupingBy(Path::getParent, counting()));
            Path api = sources.resolve(API.replace('.', '/'));
            sizes.keySet().removeAll(List.of(api, api.resolve("kernels")));

            assertThat(sizes)
                    .allSatisfy((folder, size) ->
                            assertThat(size).as("files in %s", folder).isLessThanOrEqualTo(MAX_FILES));
        }
    }

    @Test
    void theRuntimeKnowsNoConcreteDriverOrTarget() {
        noClasses()
                .that()
                .resideInAPackage("dev.sugarcube.runtime..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.sugarcube.driver.*..", "dev.sugarcube.compiler.emit.*")
                .check(PRODUCT);
    }

    @Test
    void emittersAndDriversDoNotKnowTheFrontEnd() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.sugarcube.compiler.emit..", "dev.sugarcube.driver..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.sugarcube.compiler.frontend..")
                .check(PRODUCT);
    }

    @Test
    void driversAnalyseNoCode() {
        noClasses()
                .that()
                .resideInAPackage("dev.sugarcube.driver..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.sugarcube.compiler.analysis..")
                .check(PRODUCT);
    }

    @Test
    void onlyTheVulkanDriverKnowsLwjgl() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.sugarcube.driver.vulkan..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.lwjgl..")
                .check(PRODUCT);
    }

    private static Stream<Dependency> usesFromBelowTheApi() {
        return PRODUCT.stream()
                .filter(ArchitectureTest::isBelowTheApi)
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream());
    }

    private static boolean isBelowTheApi(JavaClass type) {
        return type.getPackageName().startsWith(API + ".");
    }

    private static int layerOf(JavaClass type) {
        return LAYERS.stream()
                .filter(layer -> (type.getPackageName() + ".").startsWith(API + "." + layer + "."))
                .max(comparingInt(String::length))
                .map(LAYERS::indexOf)
                .orElseThrow(() -> new AssertionError("Add " + type.getPackageName() + " to the layers"));
    }

    private static boolean isKernelType(JavaClass type) {
        return KERNEL_TYPES.stream().anyMatch(type::isAssignableTo)
                || type.getEnclosingClass()
                        .filter(ArchitectureTest::isKernelType)
                        .isPresent();
    }
}

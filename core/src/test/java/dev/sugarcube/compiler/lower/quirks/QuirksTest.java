package dev.sugarcube.compiler.lower.quirks;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.compiler.Targets;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.print.Printer;
import dev.sugarcube.compiler.lower.Pass;
import dev.sugarcube.compiler.lower.quirks.Quirks.Quirk;
import dev.sugarcube.driver.Vendor;
import dev.sugarcube.testing.ChangedTargets;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** Each quirk has a test in the suite that fails without it on the driver concerned, as {@link QuirksNeededCheck} shows. */
class QuirksTest {
    static final Map<String, String> TESTS = Map.ofEntries(
            entry("HideLengths", "suite.OverflowTest#aSumOfNonNegativeIntsCanBeNegative"),
            entry("HideNegations", "suite.OverflowTest#aNegatedOperandOfSeveralMaximaKeepsItsSign"),
            entry("HideShifts", "suite.LoopTest#aSumOfUpperHalvesUnderAConditionIsRepeated"),
            entry("BranchOnUnsignedOrder", "suite.JdkFunctionTest#anUnsignedOrderOfIntsBesideADivisionOfLongs"),
            entry("HideLowBits", "suite.OverflowTest#aNarrowedLongKeepsItsParity"),
            entry("VaryLoads", "suite.GuardedLoadTest#aCapturedIndexFarOutsideIsNeverRead"),
            entry("HideExits", "generator.DeepKernelsTest#aLongRunOfContinues"),
            entry("LimitMaskDepth", "generator.DeepKernelsTest#deepBranchesAreRightOrRefused"),
            entry("RoundProducts", "suite.FloatingArithmeticTest#floatResultsAreRoundedOnceEachAndFusedOnlyOnRequest"));

    static void runTestOf(String quirk, Device device) throws ClassNotFoundException {
        String[] test = requireNonNull(TESTS.get(quirk), "TESTS must name a test for " + quirk)
                .split("#", 2);
        Class<?> type = Class.forName("dev.sugarcube." + test[0]);
        ReflectionSupport.invokeMethod(
                ReflectionSupport.findMethod(type, test[1], Device.class).orElseThrow(),
                ReflectionSupport.newInstance(type),
                device);
    }

    static List<Quirk> quirks() throws IllegalAccessException {
        List<Quirk> all = new ArrayList<>();
        for (Field field : Quirks.class.getFields()) {
            all.addAll(((Quirks) field.get(null)).list());
        }
        return all.stream().distinct().toList();
    }

    @ParameterizedTest
    @MethodSource("quirks")
    void itActsOnItsKernelAndKeepsTheAnswer(Quirk quirk) throws ClassNotFoundException {
        AtomicBoolean acted = new AtomicBoolean();
        Pass watched = new Pass(quirk.pass().name(), (kernel, context) -> {
            // A refusal is an act too.
            boolean earlier = acted.getAndSet(true);
            Kernel result = quirk.pass().rewrite().apply(kernel, context);
            acted.set(earlier || !Printer.print(result.body()).equals(Printer.print(kernel.body())));
            return result;
        });

        List<Quirk> list = Stream.concat(Quirks.LAVAPIPE.list().stream(), Stream.of(quirk))
                .distinct()
                .map(other -> other.equals(quirk) ? new Quirk(quirk.point(), watched) : other)
                .toList();

        try (Device device = ChangedTargets.lavapipeWith(new Quirks(list))) {
            runTestOf(watched.name(), device);
        }

        assertThat(acted).isTrue();
    }

    @Test
    void aDriverGetsOnlyItsOwn() {
        assertThat(Vendor.NVIDIA.quirks("NVIDIA H100")).isEqualTo(Quirks.NVIDIA);
        assertThat(Vendor.AMD.quirks("AMD Radeon (RADV NAVI31)")).isSameAs(Quirks.AMD);
        assertThat(Vendor.OTHER.quirks("llvmpipe (LLVM 19)")).isEqualTo(Quirks.LAVAPIPE);
        assertThat(Vendor.OTHER.quirks("a virtual GPU")).isEqualTo(Quirks.NVIDIA);
    }

    /** The disk cache's key has a target's text. */
    @Test
    void aTargetsTextNamesItsQuirksAndIsTheSameInEveryRun() {
        for (Target target : List.of(Targets.SPIRV, Targets.WGSL)) {
            assertThat(target.toString()).contains("HideShifts").doesNotContain("@");
        }
    }
}

package dev.sugarcube.testing;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.Sugarcube;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** The JUnit side of {@link OnEveryDevice}. */
final class DeviceExtension implements TestTemplateInvocationContextProvider {
    private static final ExtensionContext.Namespace DEVICES = ExtensionContext.Namespace.create(DeviceExtension.class);

    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return true;
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        List<String> ids = new ArrayList<>(TestDevices.ids());
        if (!TestDevices.areChosen()) {
            Class<?> tests = context.getRequiredTestClass();
            SoftwareGpus kept = tests.getAnnotation(SoftwareGpus.class);
            if (kept != null && !Breadth.isThorough()) {
                Sugarcube.devices().stream()
                        .filter(device -> !device.isGpu() && !device.driver().equals("cpu"))
                        .filter(device -> !List.of(kept.value()).contains(device.driver()))
                        .forEach(device -> ids.remove(device.id()));
            }
            AlsoOn more = tests.getAnnotation(AlsoOn.class);
            if (more != null) {
                ids.addAll(List.of(more.value()));
            }
        }
        return ids.stream().map(Invocation::new);
    }

    private record Invocation(String id)
            implements TestTemplateInvocationContext,
                    ParameterResolver,
                    AfterEachCallback,
                    TestExecutionExceptionHandler {
        @Override
        public String getDisplayName(int invocationIndex) {
            return id;
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(this);
        }

        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Device.class;
        }

        @Override
        public Device resolveParameter(ParameterContext parameter, ExtensionContext context) {
            // The root store closes what it holds after the last test.
            return context.getRoot().getStore(DEVICES).computeIfAbsent(id, TestDevices::open, Device.class);
        }

        @Override
        public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
            Device device = context.getRoot().getStore(DEVICES).get(id, Device.class);
            boolean needsDoubles = failure instanceof KernelCompileException
                    && failure.getMessage().startsWith("The kernel uses double");
            assumeFalse(needsDoubles && !device.info().has(DeviceFeature.DOUBLE), failure::getMessage);
            throw failure;
        }

        @Override
        public void afterEach(ExtensionContext context) {
            Device device = context.getRoot().getStore(DEVICES).get(id, Device.class);
            try {
                if (device != null) {
                    device.sync();
                }
            } finally {
                Dumps.deleteUnchecked();
                context.getRoot()
                        .getStore(DEVICES)
                        .computeIfAbsent(PtxModules.class, _ -> new PtxModules(), PtxModules.class)
                        .assembleSome();
                SpirvModules.validateAndDelete();
            }
        }
    }
}

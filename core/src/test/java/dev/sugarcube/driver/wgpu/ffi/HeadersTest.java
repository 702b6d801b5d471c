package dev.sugarcube.driver.wgpu.ffi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.driver.Struct;
import dev.sugarcube.testing.CCompiler;
import dev.sugarcube.testing.Prerequisites;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A C program, compiled against wgpu's headers, prints the sizes, offsets and values that the driver assumes. */
class HeadersTest {
    private static final List<String> OTHER_CALLBACK_STRUCTS = List.of(
            "WGPUDeviceLostCallbackInfo",
            "WGPUPopErrorScopeCallbackInfo",
            "WGPUQueueWorkDoneCallbackInfo",
            "WGPURequestDeviceCallbackInfo");

    @TempDir
    Path folder;

    @Test
    void structsHaveTheHeadersLayouts() throws Exception {
        List<Struct> structs = new ArrayList<>();
        for (Field constant : Structs.class.getDeclaredFields()) {
            if (constant.get(null) instanceof Struct struct) {
                structs.add(struct);
            }
        }
        Struct callback = Structs.CALLBACK_INFO;
        OTHER_CALLBACK_STRUCTS.forEach(name -> structs.add(new Struct(name, callback.layout(), callback.fields())));
        Map<String, Long> assumed = CCompiler.layoutsOf(structs);
        assumed.put("sizeof(WGPUFuture)", 8L);

        assertThat(structs).contains(Structs.DEVICE_DESCRIPTOR);
        assertThat(evaluate(assumed.keySet())).isEqualTo(assumed);
    }

    @Test
    void codesHaveTheHeadersValues() throws Exception {
        Map<String, Long> assumed = new LinkedHashMap<>();
        for (Code code : Code.values()) {
            assumed.put(code.nameInC, (long) code.value);
        }

        assertThat(evaluate(assumed.keySet())).isEqualTo(assumed);
    }

    private Map<String, Long> evaluate(Collection<String> expressions) throws IOException {
        return CCompiler.evaluate(folder, headers().resolve("wgpu.h"), expressions);
    }

    private static Path headers() {
        Optional<Path> found = Stream.of("SUGARCUBE_TEST_TOOLS", "CONDA_PREFIX")
                .map(System::getenv)
                .filter(Objects::nonNull)
                .map(prefix -> Path.of(prefix, "include"))
                .filter(include -> Files.exists(include.resolve("wgpu.h")))
                .findFirst();
        Prerequisites.require(
                found.isPresent(),
                "wgpu's headers are missing, so the struct layouts go unchecked. " + Prerequisites.HOW_TO_GET
                        + "wgpu-native=27.0.4.0 and webgpu-headers (conda-forge).");
        return found.orElseThrow();
    }
}

package dev.sugarcube.driver.wgpu;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.testing.Prerequisites;
import dev.sugarcube.testing.ProcessResult;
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
import java.util.stream.Collectors;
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
        Map<String, Long> assumed = new LinkedHashMap<>(Map.of("sizeof(WGPUFuture)", 8L));
        for (Struct struct : structs) {
            assumed.put("sizeof(" + struct.name() + ")", struct.layout().byteSize());
            struct.fields().forEach((name, field) -> {
                assumed.put("offsetof(" + struct.name() + ", " + name + ")", field.offset());
                assumed.put("sizeof(((" + struct.name() + " *) 0)->" + name + ")", field.bytes());
            });
        }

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
        String source = expressions.stream()
                .map(expression -> "printf(\"%s=%%lld\\n\", (long long) %s);".formatted(expression, expression))
                .collect(joining("\n", "#include <stdio.h>\n#include \"wgpu.h\"\nint main(void) {\n", "\n}\n"));
        ProcessResult compiled = CCompiler.run(folder, source, "-I", headers().toString(), "-o", "program");
        assertThat(compiled.status()).as(compiled.output()).isZero();
        return ProcessResult.of(new ProcessBuilder(folder.resolve("program").toString()))
                .output()
                .lines()
                .map(line -> line.split("=", -1))
                .collect(Collectors.toMap(sides -> sides[0], sides -> Long.valueOf(sides[1])));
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

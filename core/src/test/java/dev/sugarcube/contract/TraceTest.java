package dev.sugarcube.contract;

import static dev.sugarcube.testing.Waits.inBackground;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.sugarcube.Device;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.Profile;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.FakeQueue;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Threads;
import dev.sugarcube.testing.Waits.Background;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@NeverHangs
class TraceTest {
    private static final int DEVICE = 2;

    private record Slice(String name, String category, int process, double start, double end) {}

    @TempDir
    Path folder;

    private Settings tracing() {
        return Settings.of().with("profile", folder.resolve("trace.json").toString());
    }

    /** Closes a device, and returns the lines that it prints, each with single spaces. */
    private static List<String> reportOf(Runnable close) {
        PrintStream real = System.err;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setErr(new PrintStream(printed, true, UTF_8));
        try {
            close.run();
        } finally {
            System.setErr(real);
        }
        return printed.toString(UTF_8)
                .lines()
                .map(line -> line.strip().replaceAll(" +", " "))
                .toList();
    }

    private List<JsonObject> events(String file) throws IOException {
        return JsonParser.parseString(Files.readString(folder.resolve(file)))
                .getAsJsonObject()
                .getAsJsonArray("traceEvents")
                .asList()
                .stream()
                .map(JsonElement::getAsJsonObject)
                .toList();
    }

    private List<Slice> slices() throws IOException {
        return events("trace.json").stream()
                .filter(event -> event.get("ph").getAsString().equals("X"))
                .map(event -> new Slice(
                        event.get("name").getAsString(),
                        event.get("cat").getAsString(),
                        event.get("pid").getAsInt(),
                        event.get("ts").getAsDouble(),
                        event.get("ts").getAsDouble() + event.get("dur").getAsDouble()))
                .toList();
    }

    @Test
    void theTableHasEachKernelsCallsTimeAndTransfers() {
        FakeDevice fake = new FakeAdapter().start(tracing().with("batchSize", 200));
        Device device = fake.device();
        IntArray array = device.ints(new int[3]);
        int[] plain = new int[5];
        device.forEach(5, i -> plain[i] += 2);
        try (Graph graph = device.capture(() -> {
            try (IntArray temporary = device.uninitializedInts(3)) {
                IntStream.range(0, 70).forEach(i -> Kernels.increment(device, i == 0 ? temporary : array));
            }
        })) {
            graph.replay();
            graph.replay();
        }
        assertThat(array.toArray()).containsOnly(138);

        assertThat(reportOf(fake::close))
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("Profile of fake"),
                        line -> assertThat(line).isEqualTo("calls time mean bytes in bytes out transfers kernel"),
                        line -> assertThat(line)
                                .matches("140 140.000 ms 1.000 ms .*increment.*\\(Kernels.java:\\d+\\)"),
                        line -> assertThat(line).isEqualTo("1 1.000 ms 1.000 ms 12 1.000 ms (device arrays: write)"),
                        line -> assertThat(line)
                                .matches("1 1.000 ms 1.000 ms 20 20 2.000 ms .*\\(TraceTest.java:\\d+\\)"),
                        line -> assertThat(line).isEqualTo("1 1.000 ms 1.000 ms 12 1.000 ms (device arrays: read)"),
                        line -> assertThat(line).startsWith("1 ").endsWith("(device arrays: clear)"),
                        line -> assertThat(line).contains("trace.json"));
    }

    @Test
    void withoutAClockTheTableCountsAndSaysNotMeasured() {
        FakeDevice fake = new FakeAdapter().withoutClock().start(tracing());
        Kernels.set(fake.device(), fake.device().ints(1), 1);

        assertThat(reportOf(fake::close)).anyMatch(line -> line.matches("1 not measured .*Kernels.java.*"));
    }

    @OnEveryDevice
    void aKernelLiesBetweenItsLaunchAndTheEndOfItsWaitOnOneTimeline(Device shared) throws IOException {
        Device device = Sugarcube.open(shared.info().id(), tracing());
        IntArray array = device.uninitializedInts(1 << 20);
        for (int i = 0; i < 3; i++) {
            LockSupport.parkNanos(100_000_000);
            Kernels.set(device, array, i);
            device.sync();
        }
        reportOf(device::close);

        List<Slice> launches = slices().stream()
                .filter(slice -> slice.category().equals("launch"))
                .toList();
        List<Slice> runs =
                launches.stream().filter(slice -> slice.process() == DEVICE).toList();
        List<Slice> calls =
                launches.stream().filter(slice -> slice.process() != DEVICE).toList();
        assertThat(runs).hasSize(3).allMatch(slice -> slice.name().contains("Kernels.java"));
        // A calibration is as exact as a round trip is short, and a busy machine makes that long.
        double slackMicros = 30_000;
        for (int i = 0; i < 3; i++) {
            assertThat(runs.get(i).start()).isGreaterThan(calls.get(i).start() - slackMicros);
            assertThat(runs.get(i).end())
                    .isGreaterThan(runs.get(i).start())
                    .isLessThan(i == 2 ? Double.MAX_VALUE : calls.get(i + 1).start() - 100_000 + slackMicros);
        }
        assertThat(slices()).extracting(Slice::category).contains("compile", "submit", "reserve");
    }

    @OnEveryDevice
    void eightThreadsFromAColdStartAreAllCounted(Device shared) {
        Device device = Sugarcube.open(shared.info().id(), tracing());

        Threads.race(8, _ -> {
            IntArray array = device.ints(64);
            Profile profile =
                    device.profile(() -> IntStream.range(0, 500).forEach(_ -> Kernels.increment(device, array)));
            assertThat(array.toArray()).containsOnly(500);
            assertThat(profile.launches()).isEqualTo(500);
            assertThat(profile.duration()).isPresent();
        });

        assertThat(reportOf(device::close)).anyMatch(line -> line.matches("4000 .*increment.*"));
    }

    @Test
    void aThreadsNameStaysTextAndEachDeviceWritesItsOwnFile() throws IOException {
        String name = "\"},{\\ \n\u0000 \u00e9 \ud800";
        for (String file : List.of("trace.json", "trace-2.json")) {
            FakeDevice fake = new FakeAdapter().start(tracing());
            inBackground(
                            Thread.ofPlatform().name(name + file),
                            () -> Kernels.set(fake.device(), fake.device().ints(1), 1))
                    .join();
            reportOf(fake::close);
        }

        for (String file : List.of("trace.json", "trace-2.json")) {
            assertThat(events(file).stream()
                            .filter(event -> event.get("name").getAsString().equals("thread_name")))
                    .map(event -> event.getAsJsonObject("args").get("name").getAsString())
                    .contains(name + file);
        }
    }

    @Test
    void aFileThatCannotBeWrittenIsRefusedBeforeTheRun() {
        Settings settings = Settings.of()
                .with("profile", folder.resolve("missing/trace.json").toString());

        assertThatThrownBy(() -> Sugarcube.open("cpu", settings))
                .isInstanceOf(SugarcubeException.class)
                .hasMessageContainingAll("profile", "cannot be written", "Fix:");
    }

    @Test
    void flightRecorderGetsEventsWithoutAnySetting() throws IOException {
        Path file = folder.resolve("events.jfr");
        try (Recording recording = new Recording();
                FakeDevice fake = new FakeAdapter().start()) {
            recording.start();
            Device device = fake.device();
            IntArray array = device.ints(new int[7]);
            Kernels.increment(device, array);
            try (Graph graph = device.capture(() -> Kernels.increment(device, array))) {
                assertThat(device.profile(graph::replay).duration()).isPresent();
            }
            fake.occupy();
            Background waiter = inBackground(device::sync).blockedOnDevice();
            fake.queue().release();
            waiter.join();
            IntArray first = device.ints(new int[150_000]);
            IntArray second = device.ints(new int[150_000]);
            device.cleanup();
            List.of(array, first, second).forEach(IntArray::close);
            recording.stop();
            recording.dump(file);
        }

        Map<String, RecordedEvent> events = new HashMap<>();
        RecordingFile.readAllEvents(file)
                .forEach(event -> events.put(event.getEventType().getName().replace("dev.sugarcube.", ""), event));
        assertThat(events).containsKeys("Launch", "Compile", "Replay", "Submit", "Wait", "Reserve", "Window");
        assertThat(events.get("Launch").getString("kernel")).contains("Kernels.java");
        assertThat(events.get("Launch").getString("device")).startsWith("fake");
        assertThat(events.get("Launch").getLong("items")).isEqualTo(7);
        assertThat(events.get("Relocate").getLong("bytes")).isEqualTo(2 * 4 * 150_000);
        assertThat(events.get("Window").getDuration("time")).isEqualTo(FakeQueue.COMMAND_TIME);
    }
}

package dev.sugarcube.runtime.profile;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes a trace in the JSON format that Perfetto and Chrome open. */
final class ChromeTrace {
    private static final int HOST = 1;
    private static final int DEVICE = 2;

    private final Writer out;
    private final long origin;
    private String separator = "";

    private ChromeTrace(Writer out, long origin) {
        this.out = out;
        this.origin = origin;
    }

    /** The origin, and what the function makes of a tick, are times of {@link System#nanoTime}. */
    static void write(Writer out, String device, Trace trace, long origin, @Nullable LongUnaryOperator hostTimeOf)
            throws IOException {
        ChromeTrace json = new ChromeTrace(out, origin);
        out.write("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
        json.name("process", HOST, 0, "host");
        json.name("process", DEVICE, 0, device);
        json.name("thread", DEVICE, 0, "queue");
        for (var thread : trace.threadNames.entrySet()) {
            json.name("thread", HOST, thread.getKey(), thread.getValue());
        }
        for (Trace.HostSlice slice : trace.onHost) {
            String kind = slice.kind().name().toLowerCase(Locale.ROOT);
            json.slice(
                    (kind + " " + slice.subject()).strip(),
                    kind,
                    HOST,
                    slice.thread(),
                    slice.start(),
                    slice.start() + slice.nanos(),
                    0);
        }
        for (int i = 0; hostTimeOf != null && i < trace.onDevice.size(); i++) {
            Trace.DeviceSlice slice = trace.onDevice.get(i);
            json.slice(
                    slice.name(),
                    slice.work().toString(),
                    DEVICE,
                    0,
                    hostTimeOf.applyAsLong(slice.start()),
                    hostTimeOf.applyAsLong(slice.end()),
                    slice.bytes());
        }
        out.write("\n]}\n");
    }

    private void name(String what, int process, long thread, String name) throws IOException {
        event("M", what + "_name", process, thread, "\"args\":{\"name\":" + quote(name) + "}");
    }

    private void slice(String name, String category, int process, long thread, long start, long end, long bytes)
            throws IOException {
        event(
                "X",
                name,
                process,
                thread,
                "\"cat\":" + quote(category) + ",\"ts\":" + micros(start - origin) + ",\"dur\":" + micros(end - start)
                        + (bytes == 0 ? "" : ",\"args\":{\"bytes\":" + bytes + "}"));
    }

    private void event(String phase, String name, int process, long thread, String rest) throws IOException {
        out.write(separator + "\n{\"ph\":\"" + phase + "\",\"name\":" + quote(name) + ",\"pid\":" + process
                + ",\"tid\":" + thread + "," + rest + "}");
        separator = ",";
    }

    private static String micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3).toPlainString();
    }

    /** All but printable ASCII is escaped, so that even a lone surrogate survives. */
    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }
}

package dev.sugarcube.runtime.events;

import java.time.Duration;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** The events of Flight Recorder. Their names and fields are read by users' tools, and must stay. */
final class FlightEvents {
    @Category("Sugarcube")
    @StackTrace(false)
    abstract static class OfDevice extends Event {
        @Label("Device")
        String device = "";
    }

    abstract static class Timed extends OfDevice {
        abstract void describe(Object subject, long amount);
    }

    @Name("dev.sugarcube.Launch")
    @Label("Kernel Launch")
    @Description("The call that queues a kernel")
    static final class Launch extends Timed {
        @Label("Kernel")
        String kernel = "";

        @Label("Items")
        long items;

        @Override
        void describe(Object subject, long amount) {
            kernel = subject.toString();
            items = amount;
        }
    }

    @Name("dev.sugarcube.Compile")
    @Label("Kernel Compilation")
    @Description("Making a kernel ready for a device")
    @StackTrace(true)
    static final class Compile extends Timed {
        @Label("Kernel")
        String kernel = "";

        @Override
        void describe(Object subject, long amount) {
            kernel = subject.toString();
        }
    }

    @Name("dev.sugarcube.Replay")
    @Label("Graph Replay")
    @Description("The call that queues a graph")
    static final class Replay extends Timed {
        @Label("Launches")
        long launches;

        @Override
        void describe(Object subject, long amount) {
            launches = amount;
        }
    }

    @Name("dev.sugarcube.Submit")
    @Label("Submission")
    @Description("Handing a batch to the driver")
    static final class Submit extends Timed {
        @Label("Tasks")
        long tasks;

        @Override
        void describe(Object subject, long amount) {
            tasks = amount;
        }
    }

    @Name("dev.sugarcube.Wait")
    @Label("Wait for the Device")
    @Description("A thread that waits for queued work")
    @StackTrace(true)
    static final class Wait extends Timed {
        @Label("Batches in Flight")
        long batches;

        @Override
        void describe(Object subject, long amount) {
            batches = amount;
        }
    }

    @Name("dev.sugarcube.Reserve")
    @Label("Page Reservation")
    @Description("Taking memory from the driver")
    @StackTrace(true)
    static final class Reserve extends Timed {
        @Label("Kind")
        String kind = "";

        @Label("Size")
        @DataAmount
        long bytes;

        @Override
        void describe(Object subject, long amount) {
            kind = subject.toString();
            bytes = amount;
        }
    }

    @Name("dev.sugarcube.Relocate")
    @Label("Relocation")
    @Description("Moving arrays out of outdated and sparse pages")
    static final class Relocate extends Timed {
        @Label("Copied")
        @DataAmount
        long bytes;

        @Override
        void describe(Object subject, long amount) {
            bytes = amount;
        }
    }

    @Name("dev.sugarcube.Window")
    @Label("Profile Window")
    @Description("The measured time of a window's work")
    static final class Window extends OfDevice {
        @Label("Time")
        @Timespan
        long time;

        @Label("On the Device's Clock")
        boolean deviceClock;

        @Label("Launches")
        long launches;
    }

    private FlightEvents() {}

    static boolean mayBeRecording() {
        return FlightRecorder.isInitialized();
    }

    static HostEvent begin(HostEvent.Kind kind, String device) {
        Timed event = switch (kind) {
            case LAUNCH -> new Launch();
            case COMPILE -> new Compile();
            case REPLAY -> new Replay();
            case SUBMIT -> new Submit();
            case WAIT -> new Wait();
            case RESERVE -> new Reserve();
            case RELOCATE -> new Relocate();
        };
        event.begin();
        return (subject, amount) -> {
            event.end();
            if (event.shouldCommit()) {
                event.device = device;
                event.describe(subject, amount);
                event.commit();
            }
        };
    }

    static void window(String device, Duration time, boolean onDeviceClock, long launches) {
        Window event = new Window();
        event.device = device;
        event.time = time.toNanos();
        event.deviceClock = onDeviceClock;
        event.launches = launches;
        event.commit();
    }
}

package dev.sugarcube;

import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.DeviceRuntime;
import dev.sugarcube.runtime.profile.Window;
import dev.sugarcube.runtime.profile.Windows;
import dev.sugarcube.runtime.stream.TaskStream;
import java.lang.ref.Cleaner;

/**
 * Times the work that is queued on one stream from now until {@link #end()}. Windows nest, overlap and end in any order.
 * Safe for use by any thread.
 */
public final class ProfileWindow implements AutoCloseable {
    private final Windows windows;
    private final Window window;
    private final Cleaner.Cleanable cleanable;

    ProfileWindow(DeviceRuntime runtime, TaskStream stream) {
        Windows all = runtime.windows();
        Window own = all.start(stream);
        this.windows = all;
        this.window = own;
        this.cleanable = runtime.cleaner().register(this, () -> all.abandon(own));
    }

    /**
     * Submits the window's work. On the device's clock this does not wait for it.
     *
     * @throws SugarcubeException if the window has been ended or closed
     */
    public Profile end() {
        Profile profile = new Profile(windows.end(window));
        cleanable.clean();
        return profile;
    }

    /** Abandons the window unless it has been ended. Its work still runs. */
    @Override
    public void close() {
        Headroom.requireLesserStack();
        cleanable.clean();
    }
}

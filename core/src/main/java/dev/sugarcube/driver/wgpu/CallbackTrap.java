package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.Struct;
import dev.sugarcube.driver.wgpu.ffi.Callback;
import dev.sugarcube.driver.wgpu.ffi.Code;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The trap of a device that was opened here. wgpu calls back on the thread whose call failed, so unlike error scopes,
 * which all threads of a device share, this lets one thread compile while another submits.
 */
final class CallbackTrap extends ErrorTrap {
    private static final ThreadLocal<@Nullable List<Callback.Event>> CAUGHT = new ThreadLocal<>();

    /** The reason that wgpu gives when the GPU's driver has reported the loss. */
    private static final String LOST_BY_DRIVER = "Device is lost";

    private final Messages strays = new Messages();
    private final Callback errors = new Callback(this::onError);
    private final Callback loss = new Callback(this::onLoss);
    private volatile boolean isLostByDriver;

    /** Enters the callbacks in a device's descriptor. */
    void install(Struct.Instance descriptor) {
        long stub = Callback.Shape.DEVICE_TROUBLE.stub();
        descriptor
                .set("deviceLostCallbackInfo.mode", Code.CALLBACK_MODE_ALLOW_SPONTANEOUS)
                .set("deviceLostCallbackInfo.callback", stub)
                .set("deviceLostCallbackInfo.userdata1", loss.id)
                .set("uncapturedErrorCallbackInfo.callback", stub)
                .set("uncapturedErrorCallbackInfo.userdata1", errors.id);
    }

    private void onError(Callback.Event error) {
        List<Callback.Event> caught = CAUGHT.get();
        if (caught != null) {
            caught.add(error);
        } else {
            strays.add(error.message());
        }
    }

    private void onLoss(Callback.Event event) {
        if (event.message().contains(LOST_BY_DRIVER)) {
            isLostByDriver = true;
        }
        lose(event.message());
    }

    /** wgpu also gives up a device that still works, as when the GPU's compiler fails on a kernel. */
    @Override
    boolean isUnsafeToWaitFor() {
        return isLostByDriver;
    }

    @Override
    Callback.@Nullable Event firstError(Runnable calls) {
        List<Callback.Event> outer = CAUGHT.get();
        List<Callback.Event> caught = new ArrayList<>();
        CAUGHT.set(caught);
        try {
            calls.run();
        } finally {
            CAUGHT.set(outer);
        }
        return caught.isEmpty() ? null : caught.getFirst();
    }

    @Override
    List<String> takeStrayErrors() {
        return strays.take();
    }

    @Override
    public void close() {
        errors.close();
        loss.close();
    }
}

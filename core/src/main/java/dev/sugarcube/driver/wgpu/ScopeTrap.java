package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.wgpu.ffi.Callback;
import dev.sugarcube.driver.wgpu.ffi.Code;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The trap of an adopted device, whose callbacks are its owner's. It uses error scopes. */
final class ScopeTrap extends ErrorTrap {
    /** wgpu-native keeps one stack of scopes for each device, which several of these may have adopted. */
    private static final ReentrantLock SCOPES = new ReentrantLock();

    private final long device;

    ScopeTrap(long device) {
        this.device = device;
    }

    @Override
    Callback.@Nullable Event firstError(Runnable calls) {
        SCOPES.lock();
        try {
            return inScopes(calls);
        } finally {
            SCOPES.unlock();
        }
    }

    private Callback.@Nullable Event inScopes(Runnable calls) {
        Callback.Event invalid;
        Callback.Event outOfMemory;
        Wgpu.DEVICE_PUSH_ERROR_SCOPE.call(device, Code.ERROR_FILTER_OUT_OF_MEMORY.value);
        Wgpu.DEVICE_PUSH_ERROR_SCOPE.call(device, Code.ERROR_FILTER_VALIDATION.value);
        try {
            calls.run();
        } finally {
            invalid = pop();
            outOfMemory = pop();
        }
        return outOfMemory != null ? outOfMemory : invalid;
    }

    private Callback.@Nullable Event pop() {
        Callback.Event answer = Callback.ask(
                Callback.Shape.SCOPE_POPPED,
                info -> Wgpu.DEVICE_POP_ERROR_SCOPE.call(device, info),
                Thread::onSpinWait);
        return answer.code() == Code.ERROR_TYPE_NO_ERROR.value ? null : answer;
    }

    /** Only the owner's callback hears why the device was lost. */
    @Override
    boolean isUnsafeToWaitFor() {
        return isLost();
    }

    @Override
    List<String> takeStrayErrors() {
        return List.of();
    }

    @Override
    public void close() {}
}

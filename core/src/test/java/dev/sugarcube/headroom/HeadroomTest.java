package dev.sugarcube.headroom;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.testing.Waits;
import org.junit.jupiter.api.Test;

class HeadroomTest {
    private static int depth;

    @SuppressWarnings("InfiniteRecursion")
    private static void descend() {
        depth++;
        descend();
    }

    /** How many calls still fit where the probe has refused. */
    @SuppressWarnings("InfiniteRecursion")
    private static int callsBelowTheProbe() {
        try {
            Headroom.requireStack();
        } catch (StackOverflowError _) {
            depth = 0;
            try {
                descend();
            } catch (StackOverflowError _) {
                return depth;
            }
        }
        return callsBelowTheProbe();
    }

    /** No frame of the recursion is over 128 bytes, so 256 of them stand for up to 32 KiB. */
    @Test
    void theProbeLeavesRoomWhetherItIsInterpretedOrCompiled() {
        Waits.inBackground(Thread.ofPlatform().stackSize(256 << 10), () -> {
                    for (int round = 0; round < 20; round++) {
                        assertThat(callsBelowTheProbe()).isGreaterThan(256);
                        for (int i = 0; i < 100_000; i++) {
                            Headroom.requireStack();
                        }
                    }
                })
                .join();
    }

    /** A thread may get more stack than it asks for, from the system's cache, so this uses up what is too much. */
    private static Thread workerWithoutAmpleStack(int spareCalls) {
        return spareCalls == 0
                ? Headroom.withAmpleStack(Thread::currentThread)
                : workerWithoutAmpleStack(hasAmpleStack() ? spareCalls : spareCalls - 1);
    }

    private static boolean hasAmpleStack() {
        try {
            Headroom.requireAmpleStack();
            return true;
        } catch (StackOverflowError _) {
            return false;
        }
    }

    @Test
    void onlyAThreadThatLacksTheStackHandsItsWorkOn() {
        assertThat(Headroom.withAmpleStack(Thread::currentThread)).isSameAs(Thread.currentThread());
        Waits.inBackground(Thread.ofPlatform().stackSize(256 << 10), () -> {
                    Thread.currentThread().interrupt();
                    assertThat(workerWithoutAmpleStack(100)).isNotSameAs(Thread.currentThread());
                    assertThat(Thread.interrupted()).isTrue();
                })
                .join();
    }
}

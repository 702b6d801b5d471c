package dev.sugarcube.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Settings;
import dev.sugarcube.SugarcubeException;
import org.junit.jupiter.api.Test;

class SettingsTest {
    @Test
    void withLeavesTheOriginalAlone() {
        var first = Settings.of().with("batchSize", 8);
        assertThat(first.with("strict", true)).hasToString("Settings{batchSize=8, strict=true}");
        assertThat(first).hasToString("Settings{batchSize=8}");
    }

    @Test
    void aLaterValueReplacesAnEarlierOneHoweverItIsSpelt() {
        assertThat(Settings.of().with("batchSize", 8).with("batch_size", "9"))
                .isEqualTo(Settings.of().with("batchSize", 9));
    }

    @Test
    void aBadKeyThrowsAtOnce() {
        assertThatThrownBy(() -> Settings.of().with("batch", 8))
                .isInstanceOf(SugarcubeException.class)
                .hasMessage("""
                        Unknown setting batch (in code).
                        Fix: remove it or correct its name. \
                        The nearest is batchSize, which takes a whole number from 1 to 4096.""");
    }

    @Test
    void aNumberBeyondIntDoesNotWrapIntoRange() {
        assertThatThrownBy(() -> Settings.of().with("batchSize", (1L << 32) + 8))
                .hasMessage("""
                        The setting batchSize (in code) cannot be "4294967304".
                        Fix: set it to a whole number from 1 to 4096.""");
    }
}

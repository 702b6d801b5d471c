package dev.sugarcube.bench.harness;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Sugarcube;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpectedTest {
    @ParameterizedTest
    @ValueSource(floats = {5, Float.NaN})
    void findsOneWrongElementAtTheVeryEnd(float wrong) {
        int last = RandomFloats.CHUNK + 2;
        try (Device device = Sugarcube.open("cpu");
                FloatArray array = RandomFloats.X.toDevice(device, last + 1)) {
            array.set(last, wrong);

            assertThatThrownBy(() -> new Expected(RandomFloats.X::at, 1e-6).check(array))
                    .hasMessage("element %s is %s, but plain Java gives %s", last, wrong, RandomFloats.X.at(last));
        }
    }
}

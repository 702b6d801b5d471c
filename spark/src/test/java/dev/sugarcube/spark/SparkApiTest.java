package dev.sugarcube.spark;

import dev.sugarcube.testing.ApiBaseline;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class SparkApiTest {
    @Test
    void whatWasReleasedStillLinksAndCompiles() throws IOException {
        ApiBaseline.assertKept(DeviceColumns.class);
    }
}

package dev.sugarcube.kernels;

import dev.sugarcube.testing.ApiBaseline;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class KernelsApiTest {
    @Test
    void whatWasReleasedStillLinksAndCompiles() throws IOException {
        ApiBaseline.assertKept(Reduce.class);
    }
}

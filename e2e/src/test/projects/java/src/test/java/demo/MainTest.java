package demo;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.sugarcube.Device;
import dev.sugarcube.Sugarcube;
import org.junit.jupiter.api.Test;

class MainTest {
    @Test
    void runsTheProgramsKernelAndItsOwn() {
        for (String name : System.getProperty("devices").split(",")) {
            int[] values = Main.squares(name);
            try (Device gpu = Sugarcube.open(name)) {
                gpu.forEach(values.length, i -> values[i]++);
            }
            assertArrayEquals(new int[] {1, 2, 5, 10, 17}, values);
        }
    }
}

package demo.closed;

import dev.sugarcube.Device;
import dev.sugarcube.Sugarcube;

/** A kernel in a package that the module does not open. */
public class Main {
    public static void main(String[] args) {
        int[] values = new int[5];
        try (Device gpu = Sugarcube.open("cpu")) {
            gpu.forEach(values.length, i -> values[i] = i);
        }
    }
}

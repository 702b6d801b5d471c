package demo;

import dev.sugarcube.Device;
import dev.sugarcube.Sugarcube;
import java.util.Arrays;

public class Main {
    public static void main(String[] devices) {
        for (String name : devices) {
            System.out.println(name + " " + Arrays.toString(squares(name)));
        }
    }

    static int[] squares(String name) {
        int[] squares = new int[5];
        try (Device gpu = Sugarcube.open(name)) {
            gpu.forEach(squares.length, i -> squares[i] = i * i);
        }
        return squares;
    }
}

package dev.sugarcube.kernels.fft;

import java.io.Serializable;

/** Kernel code that takes the points of numbered lines. */
interface Sink extends Serializable {
    interface Line {
        void set(Position position, Point value);
    }

    Line line(int number);
}

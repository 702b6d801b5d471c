package dev.sugarcube.kernels.stream;

/** A variable that a kernel's lambdas can assign. It costs what a local variable does. */
final class Cell<T> {
    T value;

    Cell(T value) {
        this.value = value;
    }
}

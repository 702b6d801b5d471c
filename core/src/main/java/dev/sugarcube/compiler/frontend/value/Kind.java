package dev.sugarcube.compiler.frontend.value;

/** What an object must share with another to take its place. */
public record Kind(Class<?> type, Object shape) {}

package dev.sugarcube.compiler.frontend;

/** What an object must share with another to take its place. */
record Kind(Class<?> type, Object shape) {}

/** Passes over loads, stores and atomics. */
package dev.sugarcube.compiler.lower.memory;

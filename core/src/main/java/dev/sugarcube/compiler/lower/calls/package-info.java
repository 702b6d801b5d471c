/** Decides which code is a function and which is copied to its callers. */
package dev.sugarcube.compiler.lower.calls;

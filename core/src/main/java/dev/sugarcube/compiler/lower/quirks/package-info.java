/** Workarounds for particular drivers, which run only where an adapter asks for them. */
package dev.sugarcube.compiler.lower.quirks;

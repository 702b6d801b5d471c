/** Objects and arrays at compile time: scalar replacement, merges of paths, and the checks on each access. */
package dev.sugarcube.compiler.frontend.heap;

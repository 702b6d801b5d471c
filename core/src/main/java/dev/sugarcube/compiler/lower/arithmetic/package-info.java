/** Passes that give each operation Java's result on a target whose instruction differs or is missing. */
package dev.sugarcube.compiler.lower.arithmetic;

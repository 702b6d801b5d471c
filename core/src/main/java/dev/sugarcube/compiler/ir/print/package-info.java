/** Prints IR and the Java lines that it came from. */
package dev.sugarcube.compiler.ir.print;

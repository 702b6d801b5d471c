/** The JVM bytecode target. */
package dev.sugarcube.compiler.emit.jvm;

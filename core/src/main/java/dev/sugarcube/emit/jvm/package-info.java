/** The JVM bytecode target. */
package dev.sugarcube.emit.jvm;

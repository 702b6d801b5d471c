/** The bytecode that the JVM runs: reading it, linking it, and finding its control flow. */
package dev.sugarcube.compiler.frontend.classfile;

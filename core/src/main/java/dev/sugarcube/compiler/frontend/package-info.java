/**
 * Turns a kernel object into a program, by partial evaluation of its bytecode. Each subpackage uses only those before it:
 * refusal, classfile, records, value, pack, capture, heap, intrinsics, eval.
 */
package dev.sugarcube.compiler.frontend;

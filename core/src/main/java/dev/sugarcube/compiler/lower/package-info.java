/** Rewrites from IR to IR. Each target lists those that it needs. */
package dev.sugarcube.compiler.lower;

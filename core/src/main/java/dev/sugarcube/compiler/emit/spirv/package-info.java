/** The SPIR-V target. */
package dev.sugarcube.compiler.emit.spirv;

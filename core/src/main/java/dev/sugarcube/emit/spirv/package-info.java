/** The SPIR-V target. */
package dev.sugarcube.emit.spirv;

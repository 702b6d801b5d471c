/** PTX, which NVIDIA's driver compiles. */
package dev.sugarcube.compiler.emit.ptx;

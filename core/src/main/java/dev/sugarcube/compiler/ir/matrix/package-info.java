/** The matrix units of a device, and the formats that they multiply. */
package dev.sugarcube.compiler.ir.matrix;

/** Data layouts that the host and a kernel share. */
package dev.sugarcube.compiler.ir.abi;

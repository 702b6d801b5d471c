/** WGSL, as naga reads it. */
package dev.sugarcube.compiler.emit.wgsl;

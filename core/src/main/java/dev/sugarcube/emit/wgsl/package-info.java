/** WGSL, as naga reads it. */
package dev.sugarcube.emit.wgsl;

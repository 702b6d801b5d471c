/** The bindings of wgpu-native: its library, functions, structs, constants and callbacks. */
package dev.sugarcube.driver.wgpu.ffi;

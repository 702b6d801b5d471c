/** Takes memory from the pools, and makes room by waiting for queued work and by relocating arrays. */
package dev.sugarcube.runtime.memory;

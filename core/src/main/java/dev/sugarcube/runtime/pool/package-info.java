/** Pools of device and staging memory. */
package dev.sugarcube.runtime.pool;

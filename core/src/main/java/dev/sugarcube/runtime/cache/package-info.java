/** From a program to a pipeline, and the caches on the way. */
package dev.sugarcube.runtime.cache;

/** Ordering, batching, waiting and errors. */
package dev.sugarcube.runtime.stream;

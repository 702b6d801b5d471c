/** Streams and their tasks, from the call that queues one to the batch that runs it and its outcome. */
package dev.sugarcube.runtime.stream;

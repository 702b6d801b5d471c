/** What every benchmark needs: its devices and sizes, checks of its results, and its row of the table. */
@NullMarked
package dev.sugarcube.bench.harness;

import org.jspecify.annotations.NullMarked;

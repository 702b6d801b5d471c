package dev.sugarcube.routines.tiles.common;

/** A matrix of a batch, and a position in it that counts whole tiles. */
public record Place(int matrix, int row, int column) {}

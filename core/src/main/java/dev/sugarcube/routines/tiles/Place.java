package dev.sugarcube.routines.tiles;

/** A matrix of a batch, and a position in it that counts whole tiles. */
public record Place(int matrix, int row, int column) {}

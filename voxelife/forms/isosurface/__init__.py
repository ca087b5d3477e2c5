"""Build closed surfaces in grid space, brick by brick, from inside and outside samples."""

"""Array-in, array-out kernels: vectors, rotations, random numbers, searches and mesh queries."""

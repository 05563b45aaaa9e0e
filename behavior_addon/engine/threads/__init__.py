"""B-threads and scripts: their compiler, and the one scheduler that runs them on arrays."""

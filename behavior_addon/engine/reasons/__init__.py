"""Why an actor does what it does, found by running its last ticks again with a witness."""

"""An actor's reasons, in plain sentences."""

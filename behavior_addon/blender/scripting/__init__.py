"""The parts of `behavior.scene` that `scene_api` gathers."""

"""The behaviors on objects and scenes: their texts or trees, stacks and cues."""

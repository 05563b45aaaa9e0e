"""Everything that touches Blender: its data in, poses and keys out, and the interface."""

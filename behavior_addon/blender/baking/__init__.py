"""Turn simulated frames into keys, all at once or while the timeline plays."""

"""The places that actors hold from tick to tick: spots, and places in queues and formations."""

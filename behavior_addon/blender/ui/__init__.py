"""The sidebar, its operators, and what is drawn in the timeline."""

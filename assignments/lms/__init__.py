"""Read and write the formats of Canvas, Moodle and Gradescope."""

"""Find and read the students' notebooks in a platform's download."""

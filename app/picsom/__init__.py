"""Find all the pictures of something, and where in each it is."""

"""Find images by examples, words and marks."""

"""Look through the images, folders and maps."""

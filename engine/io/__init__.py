"""Tables, images, meshes, landmarks and archives: files in, engine units out."""

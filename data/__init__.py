"""Getting trials in and out: the catalogue, downloads, users' files, the task and its rooms."""

"""Maximum likelihood by design: say which parameter varies with which column."""

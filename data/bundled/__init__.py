"""Tables that ship with driftlab. README.md gives their sources and licences."""

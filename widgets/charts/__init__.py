"""HoloViews plots for the analysis pages, which change on a click and not on a drag."""

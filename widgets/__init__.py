"""The widgets, and the plots of the analysis pages."""

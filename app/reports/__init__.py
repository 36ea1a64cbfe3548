"""The data, fit and task pages' contents, built in worker processes."""

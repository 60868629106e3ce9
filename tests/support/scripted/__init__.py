"""What every real client needs to run in a test: its download, a network of its own and a scripted model."""

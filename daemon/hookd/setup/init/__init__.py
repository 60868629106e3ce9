"""A first profile, from what a project's files say. None of the project's code is run."""

"""What is in a source file: its language, its comments, the errors that it swallows and its largest parts."""

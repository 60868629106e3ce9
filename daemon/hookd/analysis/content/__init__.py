"""What is in a source file: its comments, and the code that is embedded in its markup."""

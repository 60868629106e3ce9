"""Knowledge of other programs as data, and the one matcher of their arguments."""

"""What `hookd install` has put on this machine, whichever client it was for."""

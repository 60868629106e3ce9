"""The life of one event, for the daemon, the test kit, `explain` and `audit` alike."""

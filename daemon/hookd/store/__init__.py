"""What the daemon keeps: sessions and the ledger. Only its loop writes here."""

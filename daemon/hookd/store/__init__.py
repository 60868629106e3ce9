"""What hookd keeps: sessions, overrides, the ledger and outcomes. Only the pipeline writes here."""

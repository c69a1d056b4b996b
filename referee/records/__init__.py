"""Tamper-evident storage: sealed records, the ledger over them, and their verification."""

"""The readers. Each runs in a process of its own, which imports no other reader."""

"""Running jobs, with or without threads, and what differs between hosts."""

"""What `limner plot` reads, selects and draws."""

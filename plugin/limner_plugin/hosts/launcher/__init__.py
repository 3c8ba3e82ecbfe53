"""What the trainers' launchers share. No adapter imports it."""

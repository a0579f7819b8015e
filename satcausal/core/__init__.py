"""What every package needs: errors, the clock, saving, workers and words."""

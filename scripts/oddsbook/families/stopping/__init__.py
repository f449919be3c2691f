"""Turn over cards for points, and choose when to stop."""

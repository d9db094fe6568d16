"""Time to an event: follow-up, Kaplan-Meier curves and the log-rank test."""

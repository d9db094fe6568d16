"""What every job shares: settings, progress, caching and user errors."""
